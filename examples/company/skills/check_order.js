// A skill gets its arguments as one JSON object on standard input, and prints its result.
// A real shop would ask its database here; this one has three sample orders.
const orders = new Map([
  ['FL-1042', { status: 'shipped', carrier: 'DHL', expected: 'in 2 working days' }],
  ['FL-1043', { status: 'being packed', expected: 'in 4 working days' }],
  ['FL-1044', { status: 'waiting for payment' }],
]);

let input = '';
process.stdin.setEncoding('utf8');
process.stdin.on('data', (chunk) => (input += chunk));
process.stdin.on('end', () => {
  const id = String(JSON.parse(input).order_id).trim().toUpperCase();
  console.log(JSON.stringify({ order_id: id, ...(orders.get(id) ?? { status: 'no such order' }) }));
});
