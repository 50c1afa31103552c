// Builds elements. Strings become text nodes and are never parsed, so other people's text stays text.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | false | undefined>} Attributes */

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "string") made.setAttribute(name, value);
  }
  fill(made, children);
  return made;
}

/**
 * Replaces an element's children, leaving out those that are absent.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) {
    if (child) fragment.append(child);
  }
  parent.replaceChildren(fragment);
}

/**
 * Other people's text, kept from turning its surroundings around.
 * @param {string} text
 */
export function foreign(text) {
  return element("bdi", {}, text);
}

/**
 * Redraws, and gives the focus back to the element with the same `data-key`, or else to its region.
 * @param {() => void} redraw
 */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  const key = focused?.getAttribute("data-key");
  const region = focused?.parentElement?.closest("[tabindex='-1']");
  redraw();
  if (!focused || focused.isConnected) return;
  const heir = (key && document.querySelector(`[data-key="${CSS.escape(key)}"]`)) || region;
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}
