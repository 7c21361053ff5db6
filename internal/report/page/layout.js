// A layered layout: parents stand left of their children, and each layer is ordered to keep edges short.

/**
 * @typedef {object} Box
 * @property {number} width
 * @property {number} height Zero for a lane: the room kept for an edge that crosses a layer.
 * @property {number} layer
 * @property {number} x
 * @property {number} y
 * @property {Box[]} before
 * @property {Box[]} after
 *
 * @typedef {{from: Box, to: Box, lanes: Box[]}} Route
 */

const MARGIN = 20;
const LAYER_GAP = 44;
const BOX_GAP = 16;
const SWEEPS = 4;

/**
 * @param {number} width
 * @param {number} height
 * @param {number} layer
 * @returns {Box}
 */
const newBox = (width, height, layer = 0) => ({ width, height, layer, x: 0, y: 0, before: [], after: [] });

/** @param {Box} box */
const middle = (box) => box.y + box.height / 2;

/**
 * Sets the place of each box and the lanes of each route.
 * @param {Box[]} boxes
 * @param {Route[]} routes
 * @returns {{width: number, height: number}}
 */
function layOut(boxes, routes) {
  assignLayers(boxes, routes);
  const all = [...boxes, ...addLanes(routes)];
  /** @type {Box[][]} */
  const layers = [];
  for (const box of all) (layers[box.layer] ??= []).push(box);

  layers.forEach((layer) => arrange(layer, "before"));
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    layers.toReversed().forEach((layer) => layer && arrange(layer, "after"));
    layers.forEach((layer) => arrange(layer, "before"));
  }

  let x = MARGIN;
  layers.forEach((layer) => {
    const width = Math.max(...layer.map((box) => box.width));
    layer.forEach((box) => Object.assign(box, { x, width }));
    x += width + LAYER_GAP;
  });
  const top = all.reduce((least, box) => Math.min(least, box.y), Infinity);
  all.forEach((box) => (box.y += MARGIN - top));
  return { width: Math.max(x - LAYER_GAP, 0) + MARGIN, height: all.reduce((most, box) => Math.max(most, box.y + box.height), 0) + MARGIN };
}

/**
 * Puts each box one layer after its last parent, and then a box with no parent just before its first child.
 * The parents of two revisions together can form a cycle, so the passes are counted.
 * @param {Box[]} boxes
 * @param {Route[]} routes
 */
function assignLayers(boxes, routes) {
  for (let pass = 0, moved = true; moved && pass < boxes.length; pass++) {
    moved = false;
    for (const { from, to } of routes) {
      if (to.layer <= from.layer && from.layer < boxes.length) {
        to.layer = from.layer + 1;
        moved = true;
      }
    }
  }
  for (const root of boxes.filter((box) => box.layer === 0)) {
    const childLayers = routes.filter((route) => route.from === root).map((route) => route.to.layer);
    if (childLayers.length > 0) root.layer = Math.min(...childLayers) - 1;
  }
}

/**
 * Threads each route through the layers that it crosses. Routes from one box share their lanes.
 * @param {Route[]} routes
 * @returns {Box[]} The lanes.
 */
function addLanes(routes) {
  /** @type {Map<Box, Box[]>} */
  const lanesFrom = new Map();
  /** @type {(before: Box, after: Box) => void} */
  const join = (before, after) => {
    before.after.push(after);
    after.before.push(before);
  };
  for (const route of routes) {
    const lanes = lanesFrom.get(route.from) ?? [];
    lanesFrom.set(route.from, lanes);
    const crossed = Math.max(route.to.layer - route.from.layer - 1, 0);
    while (lanes.length < crossed) {
      const lane = newBox(0, 0, route.from.layer + lanes.length + 1);
      join(lanes.at(-1) ?? route.from, lane);
      lanes.push(lane);
    }
    route.lanes = lanes.slice(0, crossed);
    join(route.lanes.at(-1) ?? route.from, route.to);
  }
  return [...lanesFrom.values()].flat();
}

/**
 * Moves each box of a layer toward the mean height of its neighbours on one side. Boxes that would overlap form a
 * block, which sits where its members want to be on average.
 * @param {Box[]} layer
 * @param {"before" | "after"} side
 */
function arrange(layer, side) {
  /** @param {Box} box */
  const wanted = (box) => (box[side].length === 0 ? middle(box) : box[side].reduce((sum, other) => sum + middle(other), 0) / box[side].length);
  layer.sort((a, b) => wanted(a) - wanted(b));

  /** @type {{boxes: Box[], top: number, height: number}[]} */
  const blocks = [];
  for (const box of layer) {
    let block = { boxes: [box], top: wanted(box) - box.height / 2, height: box.height + BOX_GAP };
    for (let above = blocks.at(-1); above && above.top + above.height > block.top; above = blocks.at(-1)) {
      const boxes = [...above.boxes, ...block.boxes];
      const top = (above.top * above.boxes.length + (block.top - above.height) * block.boxes.length) / boxes.length;
      block = { boxes, top, height: above.height + block.height };
      blocks.pop();
    }
    blocks.push(block);
  }
  for (let { boxes, top } of blocks) {
    for (const box of boxes) {
      box.y = top;
      top += box.height + BOX_GAP;
    }
  }
}
