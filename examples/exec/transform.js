// A transformation for the `exec` step: one line of JSON in, one line out, for as long as the flow runs.
// Standard output belongs to the answers, so log to standard error.
import { createInterface } from 'node:readline';

/**
 * @typedef {{Ref__c: string, Qty__c: number | null}} Order
 * @typedef {{id: string, body: {data: {payload: Order}}}} Message
 */

/**
 * Turns an order event into a line of a warehouse's picking list.
 * @param {Message} message
 */
function transform({ body }) {
  const { Ref__c: order, Qty__c: quantity } = body.data.payload;
  if (!quantity) return { error: { code: 'NO_QUANTITY', text: `order ${order} has no quantity` } };
  return { body: { order, pallets: Math.ceil(quantity / 40) }, headers: { Order: order } };
}

for await (const line of createInterface({ input: process.stdin })) {
  /** @type {Message} */
  const message = JSON.parse(line);
  console.log(JSON.stringify({ id: message.id, ...transform(message) }));
}
