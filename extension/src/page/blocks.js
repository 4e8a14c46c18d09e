// Finds a page's blocks of text from its layout alone, so that it needs to know no site's markup.

/** What a person types stays out, and so does what is not prose. */
const SKIPPED = [
  "input, textarea, select, datalist, button, output",
  "[role=textbox], [role=searchbox], [role=combobox]",
  "script, style, noscript, svg, math, [data-sargas=panel]",
].join();
const HAS_A_WORD = /\p{L}{3}/u;
const KEEPS_LINES = /pre|break-spaces/;

/**
 * The visible blocks in reading order, and every tree that holds them: the document, its shadow roots and
 * its frames of the same origin.
 */
export function findBlocks() {
  /** @type {Block[]} */
  const blocks = [];
  /** @type {(Document | ShadowRoot)[]} */
  const trees = [document];

  /**
   * @param {HTMLElement} element
   * @param {Block} [outer]
   */
  function openBlock(element, outer) {
    /** @type {Block} */
    const block = { element, text: "", nodes: [], nested: [], outer };
    blocks.push(block);
    return block;
  }

  /**
   * @param {HTMLElement} element
   * @param {Block} outer the block that takes this element's text if it is inline
   * @param {boolean} [amidWords] whether its parent has words of its own
   */
  function visit(element, outer, amidWords = false) {
    if (element.isContentEditable || element.matches(SKIPPED)) return;
    const { display, visibility, whiteSpace } = getComputedStyle(element);
    if (display === "none") return;
    // An inline box or custom element is a thing of its own, such as a comment, unless it is in a sentence.
    const plain = display === "inline" && !element.localName.includes("-");
    const inline = plain || display === "contents" || (amidWords && display.startsWith("inline"));
    if (!inline || element.localName === "br") outer.text += "\n";
    const block = inline ? outer : openBlock(element, outer);

    const inner = /** @type {HTMLIFrameElement} */ (element).contentDocument;
    if (inner?.body) {
      trees.push(inner);
      visit(inner.body, block);
      return;
    }
    if (element.shadowRoot) trees.push(element.shadowRoot);
    const children = [...shownChildren(element)];
    const hasWords = children.some(isWords);
    const gaps = KEEPS_LINES.test(whiteSpace) ? /[^\S\n]+/g : /\s+/g;
    for (const node of children) {
      if (node.nodeType === Node.ELEMENT_NODE) visit(/** @type {HTMLElement} */ (node), block, hasWords);
      if (node.nodeType === Node.TEXT_NODE && visibility === "visible") {
        block.text += node.nodeValue?.replace(gaps, " ");
        block.nodes.push(/** @type {Text} */ (node));
      }
    }
  }

  if (document.body) visit(document.body, openBlock(document.body));
  for (const block of blocks.toReversed()) {
    block.text = block.text.replace(/\s*\n\s*/g, "\n").trim();
    if (block.nested.length || HAS_A_WORD.test(block.text)) block.outer?.nested.push(block.element);
  }
  return { blocks: blocks.filter(({ text }) => HAS_A_WORD.test(text)), trees };
}

/** @param {Node} node */
function isWords(node) {
  return node.nodeType === Node.TEXT_NODE && HAS_A_WORD.test(node.nodeValue ?? "");
}

/**
 * @param {HTMLElement} element
 * @returns {Iterable<Node>}
 */
function shownChildren(element) {
  if (element.matches("details:not([open])")) return element.querySelectorAll(":scope > summary");
  const slotted =
    element.localName === "slot" ? /** @type {HTMLSlotElement} */ (element).assignedNodes() : [];
  return slotted.length ? slotted : (element.shadowRoot ?? element).childNodes;
}
