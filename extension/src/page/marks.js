// Marks or blurs blocks. It adds and moves no nodes, which would upset a page's own scripts.

/** @type {typeof import("./veil.js")} */
const { veil } = await import(chrome.runtime.getURL("src/page/veil.js"));

const STYLES = {
  marked: { outline: "2px solid #d3303b", "outline-offset": "3px", "background-color": "#d3303b1f" },
  blurred: { filter: "blur(6px)", cursor: "pointer" },
  veiled: { cursor: "pointer" },
  current: { outline: "4px solid #2457c5", "outline-offset": "3px" },
};

export class Marks {
  /** @type {Marking} */
  #marking = "mark";
  /** @type {Map<HTMLElement, Block>} in reading order */
  #blocks = new Map();
  /** @type {Map<HTMLElement, () => void>} */
  #undo = new Map();
  /** @type {WeakSet<HTMLElement>} */
  #revealed = new WeakSet();
  /** @type {HTMLElement | undefined} */
  #current;
  #words;

  /** @param {PageWords} words */
  constructor(words) {
    this.#words = words;
  }

  get count() {
    return this.#blocks.size;
  }

  /** The place of the block last stepped to, from 1. */
  get position() {
    return this.#current ? [...this.#blocks.keys()].indexOf(this.#current) + 1 : 0;
  }

  /**
   * Marks these blocks and no others.
   * @param {Block[]} blocks
   */
  show(blocks) {
    const before = this.#blocks;
    this.#blocks = new Map(blocks.map((block) => [block.element, block]));
    for (const element of new Set([...before.keys(), ...this.#blocks.keys()])) {
      const [old, now] = [before.get(element), this.#blocks.get(element)];
      if (old?.text !== now?.text) this.#revealed.delete(element);
      if (!old || !now || !isUnchanged(old, now)) this.#paint(element);
    }
  }

  /** @param {Marking} marking */
  restyle(marking) {
    if (marking === this.#marking) return;
    this.#marking = marking;
    this.#revealed = new WeakSet();
    for (const element of this.#blocks.keys()) this.#paint(element);
  }

  /** @param {1 | -1} by */
  step(by) {
    const previous = this.#current;
    const from = this.position ? this.position - 1 : Math.min(-by, 0);
    this.#current = [...this.#blocks.keys()].at((from + by) % this.count);
    for (const element of [previous, this.#current]) if (element) this.#paint(element);
    this.#current?.scrollIntoView({ block: "center" });
  }

  /** Moves the focus there too, so that a screen reader reads it. */
  revealCurrent() {
    if (!this.#current) return;
    this.#reveal(this.#current);
    this.#current.focus();
  }

  /** @param {HTMLElement} element */
  #reveal(element) {
    this.#revealed.add(element);
    this.#paint(element);
  }

  /** @param {HTMLElement} element */
  #paint(element) {
    const hadFocus = element.matches(":focus");
    this.#undo.get(element)?.();
    this.#undo.delete(element);
    const block = this.#blocks.get(element);
    if (!block) return;

    const blurred = this.#marking === "blur" && !this.#revealed.has(element);
    const look = !blurred ? "marked" : block.nested.length ? "veiled" : "blurred";
    const unveil = veil(look === "veiled" ? block.nodes : []);
    const restore = override(
      element,
      { ...STYLES[look], ...(element === this.#current && STYLES.current) },
      { title: blurred ? this.#words.blurred : this.#words.marked, tabindex: "0" },
    );
    const listening = new AbortController();
    /** @param {Event} event */
    const reveal = (event) => {
      if ("key" in event && event.key !== "Enter" && event.key !== " ") return;
      if (block.nested.some((inner) => event.composedPath().includes(inner))) return;
      event.preventDefault(); // The first click uncovers a link, and does not follow it.
      event.stopPropagation();
      this.#reveal(element);
    };
    for (const type of blurred ? ["click", "keydown"] : []) {
      element.addEventListener(type, reveal, { capture: true, signal: listening.signal });
    }
    this.#undo.set(element, () => {
      listening.abort();
      unveil();
      restore();
    });
    if (hadFocus) element.focus({ preventScroll: true });
  }
}

/**
 * @param {Block} old
 * @param {Block} now
 */
function isUnchanged(old, now) {
  /** @type {(one: Node[], other: Node[]) => boolean} */
  const same = (one, other) => one.length === other.length && one.every((node, at) => node === other[at]);
  return old.text === now.text && same(old.nodes, now.nodes) && same(old.nested, now.nested);
}

/**
 * Sets styles that outrank the page's and pass its content security policy. Gives the way back.
 * @param {HTMLElement} element
 * @param {Record<string, string>} styles
 * @param {Record<string, string>} attributes
 */
function override(element, styles, attributes) {
  const { style } = element;
  /** @type {(() => void)[]} */
  const undo = [];
  for (const [name, value] of Object.entries(styles)) {
    const [old, priority] = [style.getPropertyValue(name), style.getPropertyPriority(name)];
    undo.push(() => style.setProperty(name, old, priority));
    style.setProperty(name, value, "important");
  }
  for (const [name, value] of Object.entries(attributes)) {
    const old = element.getAttribute(name);
    undo.push(() => (old === null ? element.removeAttribute(name) : element.setAttribute(name, old)));
    element.setAttribute(name, value);
  }
  return () => {
    for (const step of undo) step();
    if (element.getAttribute("style") === "") element.removeAttribute("style");
  };
}
