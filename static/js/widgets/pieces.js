// Cuts a shown text into pieces, so that a change makes the browser draw one piece again and not a whole chapter.

import { element } from "./dom.js";

const SHORTEST = 1500;
const LONGEST = 6000;
const LETTERS_A_LINE = 70;
const LETTERS = new Intl.Segmenter(undefined, { granularity: "grapheme" });

/** A piece ends with a line. Only a paragraph that is longer than any piece is broken, if possible after a sentence. */
function lengthOfFirst(rest) {
  const reach = rest.slice(SHORTEST, LONGEST);
  const breaks = rest.length > LONGEST ? [/^.*?\n/su, /^.*(?:[.!?]\s+|。)/su, /^.*\s/su] : [/^.*?\n/su];
  for (const pattern of breaks) {
    const found = reach.match(pattern);
    if (found) return SHORTEST + found[0].length;
  }
  return rest.length > LONGEST ? LETTERS.segment(rest.slice(0, LONGEST + 2)).containing(LONGEST).index || LONGEST : rest.length;
}

function wrap(node) {
  const keepsLines = node.length > SHORTEST && getComputedStyle(node.parentElement).whiteSpace.startsWith("pre");
  const parts = [];
  for (let rest = node.data; rest; rest = rest.slice(parts.at(-1).length))
    parts.push(keepsLines ? rest.slice(0, lengthOfFirst(rest)) : rest);
  const wrapped = parts.map((part) => element("span", { class: parts.length > 1 && "piece" }, part));
  if (parts.length > 1) for (const piece of wrapped) guessHeight(piece);
  node.replaceWith(...wrapped);
  return wrapped;
}

/** The browser lays out only the pieces near the view, and goes by this for the others. */
function guessHeight(piece) {
  const lines = piece.textContent.split("\n").slice(0, piece.textContent.endsWith("\n") ? -1 : undefined);
  const count = lines.reduce((sum, line) => sum + Math.ceil((line.length || 1) / LETTERS_A_LINE), 0);
  piece.style.containIntrinsicHeight = `auto ${count}lh`;
}

/** Wraps the text under an element, whatever its structure, and gives `{element, start, end}` for each piece. */
export function cutIntoPieces(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const pieces = [];
  let start = 0;
  for (const node of nodes) {
    // White space between elements stays bare: in a table, an element around it would become a cell.
    if (!node.data.trim() && node.parentElement.childElementCount) start += node.length;
    else for (const made of wrap(node)) pieces.push({ element: made, start, end: (start += made.textContent.length) });
  }
  return pieces;
}

/**
 * Cuts a piece at the marks' edges, since these may overlap and elements may not. The parts are plain
 * inline elements that hold nothing but the text, so they leave its order, shaping and offsets alone.
 */
export function drawPiece(piece, string, marks, selected) {
  const inner = [...marks, selected].flatMap((extent) => (extent ? [extent.start, extent.end] : []));
  const edges = [...new Set([piece.start, piece.end, ...inner.filter((edge) => piece.start < edge && edge < piece.end)])];
  edges.sort((a, b) => a - b);
  const parts = edges.slice(1).map((end, index) => {
    const start = edges[index];
    const covers = (extent) => extent.start <= start && end <= extent.end;
    const over = marks.filter(covers).sort((a, b) => a.start - b.start || b.end - a.end);
    const starting = over.filter((mark) => mark.start === start);
    const names = starting.map((mark) => mark.name).join(" · ");
    let part = string.slice(start, end);
    if (selected && covers(selected)) part = element("span", { class: "selected" }, part);
    if (starting.some((mark) => mark.linked)) part = element("span", { class: "under-arcs" }, part);
    if (names) part = element("span", { "data-names": names }, part);
    return over.reduceRight((within, mark) => element("mark", { class: mark.colour }, within), part);
  });
  piece.element.replaceChildren(...parts);
}
