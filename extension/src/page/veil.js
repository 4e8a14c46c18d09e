// Blurs chosen text nodes through a custom highlight, since a filter takes in all that an element holds.

const NAME = "sargas-veil";
const RULE = `::highlight(${NAME}) { color: transparent; text-shadow: 0 0 12px gray }`;

/** @type {WeakMap<Document, CSSStyleSheet>} */
const sheets = new WeakMap();

/**
 * Gives the way back.
 * @param {Text[]} nodes
 */
export function veil(nodes) {
  const undo = nodes.map((node) => {
    const highlight = highlightFor(node);
    const { length: endOffset } = node;
    const range = new StaticRange({ startContainer: node, startOffset: 0, endContainer: node, endOffset });
    highlight?.add(range);
    return () => highlight?.delete(range);
  });
  return () => {
    for (const step of undo) step();
  };
}

/**
 * Each frame has its own highlights, and each shadow root its own styles.
 * @param {Text} node
 */
function highlightFor(node) {
  const view = node.ownerDocument.defaultView;
  if (!view || !node.isConnected) return undefined;
  const sheet = sheets.get(node.ownerDocument) ?? new view.CSSStyleSheet();
  if (!sheets.has(node.ownerDocument)) sheet.replaceSync(RULE);
  sheets.set(node.ownerDocument, sheet);
  const { adoptedStyleSheets } = /** @type {Document | ShadowRoot} */ (node.getRootNode());
  if (!adoptedStyleSheets.includes(sheet)) adoptedStyleSheets.push(sheet);
  if (!view.CSS.highlights.has(NAME)) view.CSS.highlights.set(NAME, new view.Highlight());
  return view.CSS.highlights.get(NAME);
}
