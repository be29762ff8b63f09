// Allocates heavily and keeps much of it alive, so that the garbage collector is among the heaviest functions.

/** @typedef {{ sku: string, price: number, tags: string[] }} Item */
/** @typedef {{ id: number, items: Item[] }} Order */

const labelRounds = 4;

/** @param {number} id @returns {Order} */
function create(id) {
  const items = [];
  for (let i = 0; i < 12; i++) items.push({ sku: `sku-${(id * 31 + i) % 977}`, price: id * 0.01 + i, tags: ["a", "b"] });
  return { id, items };
}

/** @param {Order} order @returns {Order} */
function discount(order) {
  const items = [];
  for (const item of order.items) items.push({ ...item, price: item.price * 0.9, tags: [...item.tags, "sale"] });
  return { ...order, items };
}

/** @param {Order} order @returns {Map<string, Item[]>} */
function group(order) {
  const groups = new Map();
  for (const item of order.items) groups.set(item.sku, [...(groups.get(item.sku) ?? []), item]);
  return groups;
}

/** @param {Order} order @returns {string} */
function label(order) {
  let text = "";
  for (let round = 0; round < labelRounds; round++) text = order.items[round].tags.join("/").toUpperCase() + order.id;
  return text;
}

/** @param {Order} order @returns {Item[]} */
function rank(order) {
  return order.items.slice().sort((a, b) => b.price - a.price);
}

const recent = new Array(300);
for (let id = 0; id < 180_000; id++) {
  const order = discount(create(id));
  recent[id % recent.length] = [order, group(order), label(order), rank(order)];
}
