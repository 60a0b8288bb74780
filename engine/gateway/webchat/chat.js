const element = (id) => document.getElementById(id);
const [log, scroller, draft, notice] = ['log', 'scroller', 'draft', 'notice'].map(element);

function randomHex() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

const visitor = localStorage.getItem('ocl-visitor') ?? randomHex();
localStorage.setItem('ocl-visitor', visitor);

// A message that failed keeps its id, so that sending it again cannot start a second turn.
let unsent = null;
let busy = false;

class Refusal extends Error {}

async function call(path, body) {
  const token = sessionStorage.getItem('ocl-token');
  const response = await fetch(`${location.pathname}/${path}`, {
    method: body ? 'POST' : 'GET',
    body: body && JSON.stringify(body),
    headers: { 'X-Visitor': visitor, ...(token && { Authorization: `Bearer ${token}` }) },
  });
  if (response.ok) return response;
  if (response.status === 401) {
    askForToken();
    throw new Refusal(token ? 'that token was not accepted' : '');
  }
  throw new Refusal((await response.json()).error.message);
}

function showProblem(error) {
  const reason = error instanceof Refusal ? error.message : 'the reply did not arrive; try again';
  notice.textContent = reason && `Sorry, ${reason}.`;
}

function askForToken() {
  sessionStorage.removeItem('ocl-token');
  element('composer').hidden = element('restart').hidden = true;
  element('login').hidden = false;
  element('token').focus();
}

// The server has escaped any HTML in the reply. Links and pictures are still the model's own: only
// web and mail links stay, and a picture becomes a link, so that nothing loads unasked.
function showReply(bubble, html) {
  const template = document.createElement('template');
  template.innerHTML = html;
  for (const image of template.content.querySelectorAll('img')) {
    const link = document.createElement('a');
    link.setAttribute('href', image.getAttribute('src'));
    link.textContent = image.alt || 'picture';
    image.replaceWith(link);
  }
  for (const link of template.content.querySelectorAll('a')) {
    if (/^(https?:\/\/|mailto:)/i.test(link.getAttribute('href'))) {
      Object.assign(link, { target: '_blank', rel: 'noopener noreferrer nofollow' });
    } else {
      link.replaceWith(...link.childNodes);
    }
  }
  bubble.replaceChildren(template.content);
}

/** Follows the end of the conversation, unless the reader has scrolled away from it. */
function followingEnd(change) {
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
  change();
  if (atEnd) scroller.scrollTop = scroller.scrollHeight;
}

function addBubble({ text, html }) {
  const bubble = document.createElement('div');
  bubble.className = `message ${text === undefined ? 'agent' : 'visitor'}`;
  bubble.dir = 'auto';
  if (text === undefined) showReply(bubble, html);
  else bubble.textContent = text;
  log.append(bubble);
  return bubble;
}

function setBusy(value) {
  busy = element('send').disabled = element('restart').disabled = value;
  element('greeting').hidden = log.hasChildNodes() || element('composer').hidden;
  scroller.scrollTop = scroller.scrollHeight;
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const whole = (rest + piece.value).split('\n\n');
    rest = whole.pop();
    yield* whole.filter((event) => event.startsWith('data: ')).map((event) => JSON.parse(event.slice('data: '.length)));
  }
}

async function streamReply(message, bubble) {
  let html = '';
  for await (const { keep, add, done, error } of events(await call('messages', message))) {
    if (error) throw new Refusal(error.message);
    html = new TextDecoder().decode(new TextEncoder().encode(html).subarray(0, keep)) + add;
    followingEnd(() => showReply(bubble, html));
    if (done) return;
  }
  throw new Error('the stream broke off');
}

/** Shows a waiting reply while the work runs. Returns whether it succeeded. */
async function whileWaiting(work) {
  const bubble = addBubble({ html: '' });
  bubble.setAttribute('aria-busy', 'true');
  notice.textContent = '';
  setBusy(true);
  try {
    await work(bubble);
    bubble.removeAttribute('aria-busy');
    if (!bubble.hasChildNodes()) bubble.remove();
    return true;
  } catch (error) {
    bubble.remove();
    showProblem(error);
    return false;
  } finally {
    setBusy(false);
  }
}

function setDraft(text) {
  draft.value = text;
  draft.style.height = 'auto';
  draft.style.height = `${draft.scrollHeight + 2}px`;
}

async function send() {
  const text = draft.value.trim();
  if (!text || busy) return;
  const message = unsent?.text === text ? unsent : { id: randomHex(), text };
  const sent = addBubble({ text });
  setDraft('');
  draft.focus();
  unsent = await whileWaiting((bubble) => streamReply(message, bubble)) ? null : message;
  if (unsent) {
    sent.remove();
    setDraft(draft.value ? `${text}\n${draft.value}` : text);
  }
}

async function open() {
  element('login').hidden = true;
  element('composer').hidden = element('restart').hidden = false;
  draft.focus();
  await whileWaiting(async () => {
    const { messages } = await (await call('history')).json();
    log.replaceChildren();
    messages.forEach(addBubble);
  });
}

function onSubmit(id, action) {
  element(id).addEventListener('submit', (event) => {
    event.preventDefault();
    action();
  });
}

onSubmit('composer', send);
onSubmit('login', () => {
  sessionStorage.setItem('ocl-token', element('token').value.trim());
  element('token').value = '';
  open();
});
element('restart').addEventListener('click', async () => {
  await whileWaiting(async (bubble) => {
    await streamReply({ text: '/new' }, bubble);
    log.replaceChildren();
  });
  draft.focus();
});
draft.addEventListener('input', () => setDraft(draft.value));
draft.addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    send();
  }
});
open();
