// The notes of an imaginary tea shop, and model-labelled questions about them. Each row is a note, a question
// that shares a content word with it, and one that shares none. Ranking may be tuned on TUNING alone.
const rows = (text) => text.trim().split(/\n(?! )/).map((row) => row.split(/\s+\| /));

export const REPORTED = rows(`
The customer was charged twice for one basket. | Who got charged two times? | What do I know about payment problems?
Refunds reach the card within five working days. | How long do refunds take? | When will I get my money back?
The warehouse roof leaks whenever it rains hard. | Is the roof still damaged?
  | Does water get into our building during storms?
Our accountant retires at the end of March. | When is the accountant leaving?
  | Who in finance is about to stop working?
Matcha must be kept in the fridge once opened. | How should I store matcha? | Which product needs cold storage?
The courier left a parcel in the neighbour's bin. | Where did the courier put that package?
  | Was any delivery dropped in the wrong place?
Rooibos contains no caffeine and suits the evening. | Does rooibos have caffeine?
  | What can I drink before bed without staying awake?
The checkout page crashes on older iPhones. | Any checkout bugs on mobile? | Is the website broken for Apple users?
Staff passwords must be changed every ninety days. | What is the policy on passwords?
  | How often do employees renew login credentials?
The landlord is raising the rent by eight percent. | How much will the rent go up?
  | Is our lease getting more expensive?
A glass teapot arrived shattered in its box. | Complaints about a broken teapot? | Were any goods damaged in shipping?
The chai blend may contain traces of almonds. | Is the chai safe with allergies?
  | Which product is risky for people allergic to nuts?
Students get fifteen percent off with a valid ID. | Is there a discount for students?
  | Do you offer cheaper prices at university?
The shop is closed on Christmas Day and Easter. | Are we open at Easter? | What are the holiday opening hours?
The van needs new tyres before winter. | What maintenance is due on the van?
  | Does the company vehicle require repairs?
Database backups run nightly at two and go to Frankfurt. | Where are backups kept?
  | How do we recover if the server loses data?
A reviewer gave us one star for rude phone support. | Why did we get a one star rating?
  | Has anyone complained online about impolite service?
The office dog is afraid of the vacuum cleaner. | What scares the dog? | Do we have a nervous pet?
Orders to Norway incur customs duty. | Can we ship to Norway? | Are there import taxes in Scandinavia?
The fire drill is planned for the second Tuesday of May. | When is the next drill?
  | When do we practise emergency evacuation?
Our pouches are compostable and free of plastic. | What are the pouches made of?
  | Is the packaging environmentally friendly?
The night packer sprained her ankle on the stairs. | How is the packer's ankle? | Has anybody been injured at work?
Subscriptions can be paused from the account page. | How do I pause my subscription?
  | Can I take a break from monthly boxes?
Frost destroyed a third of the Darjeeling harvest. | Why is Darjeeling scarce? | Did cold weather hurt crops in India?
The espresso machine in the kitchen is out of order. | Is the espresso maker working?
  | Why can nobody get coffee today?
Someone tried stolen credit cards on the site last night. | Were stolen cards used? | Have we seen fraud attempts?
The newsletter goes out every other Thursday. | When is the newsletter sent? | How often do we email subscribers?
Green leaves turn bitter above eighty degrees. | Why is my cup bitter? | What water temperature is best for brewing?
The new intern speaks fluent Japanese and Korean. | Who knows Japanese? | Can anybody translate Asian languages?
Mice were seen behind the pallets in aisle four. | Where were the mice? | Do we have a rodent infestation?
Salaries are paid on the twenty-fifth. | What date do salaries arrive? | When do employees receive their wages?
Gift vouchers expire after twelve months. | How long is a voucher valid? | Does a present coupon last a year?
A rival opened a store across the street. | What do we know about the rival? | Is there any new competition nearby?
The label printer jams on humid days. | Trouble with the printer? | Which equipment gets stuck in damp air?
Ginger infusion helps with nausea. | What is ginger good for? | What do you recommend for an upset stomach?
The TLS certificate expires on the ninth of June. | When must we renew the certificate?
  | Will the secure connection to our website stop working?
Parking behind the building is free after six. | Where is the parking? | Where can visitors leave a car?
Our lawyer says the trademark dispute will go to court. | Any news on the trademark? | Are we being sued?
Revenue doubled in December compared with November. | How was revenue last December? | Did sales grow before Christmas?
The founder is on maternity leave until autumn. | When is the founder back? | Who just had a baby?
Wholesale buyers must take at least ten kilos. | What are the wholesale terms?
  | Is there a minimum quantity for bulk purchases?
The entrance has a ramp for wheelchairs. | Is there a ramp? | Can disabled people get inside?
A power cut stopped the packing line for three hours. | Why was the packing line down? | Did we lose electricity?
Cast iron pots rust if they are left wet. | How do I care for cast iron? | Why is my metal kettle corroding?
The team dinner is booked at an Italian restaurant. | Where is the team dinner? | Are colleagues going out for pizza?
Customers may ask us to erase their personal data. | Can you delete my data? | What privacy rights do people have?
Dock workers in Hamburg are on strike this week. | What is happening in Hamburg?
  | Is a labour protest blocking a German port?
The tasting workshop takes twelve guests on Saturdays. | How do I join a workshop? | Do you run weekend classes?
Error E4021 means that the postcode is invalid. | What is E4021? | Why was my address rejected?
Our insurance does not cover flood damage. | What does the insurance exclude?
  | Will the policy pay if the river overflows?
`);

export const TUNING = rows(`
The bank rejected our loan application. | What happened with the loan? | Were we able to borrow money?
Chamomile calms the nerves and aids sleep. | What does chamomile do? | Anything for insomnia or anxiety?
The heating in the office broke on Monday. | Is the heating fixed? | Why is it so cold indoors?
A shoplifter took two tins from the front shelf. | What did the shoplifter take? | Has anything been stolen?
Invoices are sent as PDF files after dispatch. | How do I get an invoice? | Where is my receipt?
The wifi password is on the back of the router. | What is the wifi password? | How do I connect to the internet?
Our designer resigned to move to Canada. | Why did the designer quit? | Who left the company to live abroad?
Express delivery costs nine euros. | What is the price of express? | How much is fast shipping?
The jasmine batch was recalled because of pesticide. | Why was jasmine withdrawn?
  | Was any product contaminated with chemicals?
A newspaper interviewed the founder about tea farming. | Which newspaper wrote about us? | Have we had press coverage?
The forklift may be driven only by certified staff. | Who can use the forklift?
  | Do I need a licence to operate lifting machinery?
Search on the site takes eight seconds to load. | Why is search slow?
  | Are there performance issues with our web pages?
We donate two percent of profit to orphanages. | How much do we donate? | Does the business support charity?
Loyalty points are worth one cent each. | What is the value of loyalty points? | Do regular shoppers earn rewards?
The cleaner comes on Wednesday and Friday mornings. | When is the cleaner here? | Who mops the floors?
Three colleagues are at home with flu. | Who has the flu? | Is anybody off sick?
The tax return is due on the last day of April. | What is the tax deadline?
  | When must we file with the revenue authority?
Porcelain cups can go in the dishwasher. | Is porcelain dishwasher safe? | How should I clean my mug?
Our flight to Tokyo leaves on the third of October. | When do we go to Tokyo? | Is a trip to Japan planned?
The alarm code was changed after the burglary. | Why is there a new alarm code? | Did thieves break in?
Photos for the catalogue were taken in the garden. | Who has the catalogue photos?
  | Where did we shoot product pictures?
Honey sticks are not suitable for vegans. | Can vegans have everything we sell? | Which items come from animals?
We are hiring a second developer in spring. | Are we hiring? | Any job openings for programmers?
Puerh improves with age if it is kept dry. | How long does puerh keep? | Which tea gets better over the years?
A phishing email pretended to be from our bank. | Was there a phishing attack? | Has anyone received scam messages?
Children under ten get free biscuits. | Who gets biscuits? | Do you have treats for kids?
The yen fell, so imports from Uji are cheaper. | How does the yen affect us? | Has the exchange rate changed our costs?
Cardboard is collected for recycling on Mondays. | What do we do with cardboard? | When is the rubbish picked up?
Drilling next door makes calls hard to hear. | Who is drilling? | Why is it so noisy?
Build 7731 removed the wishlist button. | Where did the wishlist go? | Why can I no longer save favourite items?
`);

const TEAS = ['sencha', 'matcha', 'rooibos', 'chai', 'Darjeeling', 'jasmine', 'oolong', 'Assam', 'puerh', 'chamomile',
  'ginger', 'mint', 'Earl Grey'];
const CITIES = ['Hamburg', 'Lyon', 'Krakow', 'Porto', 'Ghent', 'Turin', 'Graz', 'Leeds', 'Brno', 'Malmo', 'Cork'];
const DAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

const ROUTINE = [
  (tea, city, day, n) => `Order FL-${n} with ${tea} was shipped to ${city} on ${day}.`,
  (tea, city) => `A customer in ${city} asked whether ${tea} comes in a larger tin.`,
  (tea, city, day, n) => `The warehouse counted ${n % 90} boxes of ${tea} on ${day}.`,
  (tea, city, day, n) => `Invoice ${n} from the ${tea} supplier was paid on ${day}.`,
  (tea, city, day) => `The courier collects parcels for ${city} every ${day} at noon.`,
  (tea, city, day) => `The product page for ${tea} got a new description on ${day}.`,
  (tea, city) => `A cafe in ${city} wants samples of ${tea} for its menu.`,
  (tea, city, day, n) => `The price of ${tea} is ${n % 17 + 4} euros in ${city}.`,
  (tea, city, day) => `The team meeting on ${day} was about the ${city} market.`,
  (tea, city) => `A subscriber from ${city} swapped ${tea} into next month's box.`,
  (tea, city, day, n) => `Batch ${n} of ${tea} passed the quality check.`,
  (tea, city, day) => `Staff set up a ${tea} display in the shop window on ${day}.`,
  (tea, city) => `A buyer in ${city} wrote that the ${tea} smells wonderful.`,
  (tea, city, day, n) => `Ticket ${n} about a change of name was closed on ${day}.`,
  (tea, city) => `We will have a stand with ${tea} at the food fair in ${city}.`,
  (tea, city, day, n) => `Release ${n} of the website updated the ${tea} banner.`,
  (tea, city, day) => `New labels for ${tea} were ordered from ${city} on ${day}.`,
];

/** The labelled notes, and routine ones from templates in the same vocabulary, up to count. */
export function makeNotes(count) {
  const notes = new Set([...REPORTED, ...TUNING].map(([note]) => note));
  const pick = (list, n) => list[n % list.length];
  for (let n = 1000; notes.size < count; n++) {
    notes.add(pick(ROUTINE, n)(pick(TEAS, n), pick(CITIES, n), pick(DAYS, n), n));
  }
  return [...notes];
}
