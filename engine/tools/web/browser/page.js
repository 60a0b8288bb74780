// The engine's eyes in a page. It runs in an isolated world, where the page's scripts can neither
// see it nor change the functions that it calls. The file is one function expression, which returns
// the result of the call that it is asked for, or { error }.
({ call, args, nextRef, enough }) => {
  const MAX_NAME = 200;
  const MAX_OPTIONS = 50;
  const MAX_DEPTH = 500;
  const ROLES = { a: 'link', button: 'button', summary: 'button', select: 'combobox', textarea: 'textbox' };
  const INPUT_ROLES = {
    button: 'button', submit: 'button', reset: 'button', image: 'button', file: 'button',
    checkbox: 'checkbox', radio: 'radio', range: 'slider',
  };
  const USABLE_ROLES = new Set(['button', 'checkbox', 'combobox', 'link', 'menuitem', 'menuitemcheckbox',
    'menuitemradio', 'option', 'radio', 'searchbox', 'slider', 'spinbutton', 'switch', 'tab', 'textbox', 'treeitem']);
  // These take no typed text, so their value is set.
  const PICKERS = new Set(['date', 'datetime-local', 'month', 'week', 'time', 'color', 'range']);

  const known = (globalThis.known ??= { refs: new WeakMap(), elements: new Map() });
  const squeeze = (text) => (text ?? '').replace(/\s+/g, ' ').trim();
  const quote = (text) => JSON.stringify(squeeze(text).slice(0, MAX_NAME));
  const styleOf = (element) => element.ownerDocument.defaultView.getComputedStyle(element);

  function refOf(element) {
    if (!known.refs.has(element)) {
      known.refs.set(element, `e${nextRef}`);
      known.elements.set(`e${nextRef++}`, new WeakRef(element));
    }
    return known.refs.get(element);
  }

  function roleOf(element) {
    if (USABLE_ROLES.has(element.role)) return element.role;
    if (element.localName === 'input') return INPUT_ROLES[element.type] ?? 'textbox';
    if (element.isContentEditable) return 'textbox';
    return element.matches('a:not([href])') || !Object.hasOwn(ROLES, element.localName) ? '' : ROLES[element.localName];
  }

  const isField = (element) => element.matches('input, select, textarea') || element.isContentEditable;

  function nameOf(element, role) {
    const labels = element.ariaLabelledByElements ?? [...element.labels ?? []];
    const ownText = (label) => [...label.childNodes].filter((n) => !n.contains(element)).map((n) => n.textContent);
    return squeeze(element.ariaLabel) || squeeze(labels.flatMap(ownText).join(' '))
      || (isField(element) ? element.placeholder || (role === 'button' && element.value) : squeeze(element.innerText))
      || element.title || element.alt || element.querySelector('[alt]')?.alt || element.getAttribute('name') || '';
  }

  function statesOf(element, role) {
    const value = element.isContentEditable ? element.innerText : element.value;
    const holdsValue = isField(element) && !['button', 'checkbox', 'radio'].includes(role);
    const options = [...element.options ?? []].slice(0, MAX_OPTIONS);
    return [
      (element.checked || element.ariaChecked === 'true') && 'checked',
      element.ariaSelected === 'true' && 'selected',
      element.ariaExpanded === 'true' && 'expanded',
      element.matches(':disabled, [aria-disabled=true]') && 'disabled',
      options.length ? `options: ${options.map((o) => quote(o.label) + (o.selected ? ' (selected)' : '')).join(', ')}`
        : holdsValue && value && (element.type === 'password' ? 'filled' : `value: ${quote(value)}`),
      role === 'link' && element.getAttribute('href')?.slice(0, MAX_NAME),
    ].filter(Boolean);
  }

  function childrenOf(element) {
    if (element.localName === 'iframe') return element.contentDocument?.body ? [element.contentDocument.body] : [];
    if (element.localName === 'details' && !element.open) return element.querySelectorAll(':scope > summary');
    const assigned = element.assignedNodes?.() ?? [];
    return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
  }

  function snapshot() {
    const pieces = [];
    let size = 0;
    const add = (text) => { size += text.trim().length; pieces.push(text); };

    function addElement(element, parentStyle, depth) {
      const style = styleOf(element);
      if (style.display === 'none' || element.matches('noscript, svg *')) return;
      const gap = /^(inline|contents|table-cell)/.test(style.display) && element.localName !== 'br' ? '' : '\n';
      const role = roleOf(element);
      add(gap);
      if (style.visibility === 'visible') addMarks(element, role, style, parentStyle);
      if (!role && depth < MAX_DEPTH) addChildren(element, style, depth + 1);
      add(style.display === 'table-cell' ? ' | ' : gap);
    }

    function addMarks(element, role, style, parentStyle) {
      const looksClickable = () => element.hasAttribute('onclick')
        || (style.cursor === 'pointer' && parentStyle?.cursor !== 'pointer');
      const describe = () => [role, quote(nameOf(element, role)), ...statesOf(element, role)].join(' ');
      if (role) add(` [${refOf(element)} ${describe()}] `);
      else if (looksClickable()) add(` [${refOf(element)} clickable] `);
      if (/^h[1-6]$/.test(element.localName)) add(`${'#'.repeat(element.localName[1])} `);
      if (element.localName === 'img' && element.alt) add(` (image: ${squeeze(element.alt)}) `);
      if (element.contentDocument === null) add(` (frame: ${(element.src ?? element.data).slice(0, MAX_NAME)}) `);
    }

    function addChildren(element, style, depth) {
      for (const child of childrenOf(element)) {
        if (size > enough) return;
        if (child.nodeType === Node.ELEMENT_NODE) addElement(child, style, depth);
        else if (child.nodeType === Node.TEXT_NODE && style.visibility === 'visible') {
          add(style.whiteSpace.startsWith('pre') ? child.data : child.data.replace(/\s+/g, ' '));
        }
      }
    }

    if (document.documentElement) addElement(document.documentElement, null, 0);
    const text = pieces.join('').split('\n').map(squeeze).filter((line) => /[^ |]/.test(line)).join('\n');
    return {
      title: squeeze(document.title).slice(0, MAX_NAME).toWellFormed(),
      url: location.href.slice(0, 2000),
      text: text.slice(0, enough).toWellFormed(),
      nextRef,
    };
  }

  function target() {
    if (!args.ref) throw new Error('"ref" is required');
    const element = known.elements.get(args.ref)?.deref();
    if (!element?.isConnected) throw new Error(`${args.ref} is not on the page; take a new snapshot`);
    if (element.matches(':disabled')) throw new Error(`${args.ref} is disabled`);
    return element;
  }

  // A click lands on whatever is on top, so one that would hit something else is refused.
  function locate() {
    const element = target();
    element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    for (const face of [element, ...element.labels ?? []]) {
      for (const box of face.getClientRects()) {
        const point = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
        if (face.contains(face.getRootNode().elementFromPoint(point.x, point.y))) return inTopFrame(face, point);
      }
    }
    throw new Error(`${args.ref} is hidden, or covered by something else`);
  }

  function inTopFrame(element, { x, y }) {
    const frame = element.ownerDocument.defaultView.frameElement;
    if (!frame) return { x: Math.round(x), y: Math.round(y) };
    const box = frame.getBoundingClientRect();
    return inTopFrame(frame, { x: x + box.x + frame.clientLeft, y: y + box.y + frame.clientTop });
  }

  function focus() {
    if (args.ref) target().focus();
    return {};
  }

  function announceChange(element) {
    for (const type of ['input', 'change']) element.dispatchEvent(new Event(type, { bubbles: true }));
  }

  function edit() {
    const element = target();
    if (args.text === undefined) throw new Error('"text" is required');
    element.focus();
    if (PICKERS.has(element.type)) {
      element.value = args.text;
      if (element.value !== args.text) throw new Error(`${args.ref} takes a ${element.type} in its standard form`);
      announceChange(element);
      return { filled: true };
    }
    const hasFocus = element.getRootNode().activeElement === element;
    if (!hasFocus || !element.matches(':read-write')) throw new Error(`${args.ref} takes no text`);
    if (element.select) element.select();
    else element.ownerDocument.getSelection().selectAllChildren(element);
    return {};
  }

  function select() {
    const element = target();
    if (element.localName !== 'select') throw new Error(`${args.ref} is not a list of options; click it`);
    if (!args.values) throw new Error('"values" is required');
    const options = [...element.options];
    const chosen = args.values.map((wanted) => options.find((o) => squeeze(o.label) === wanted || o.value === wanted));
    if (chosen.includes(undefined)) throw new Error(`${args.ref} has no such option`);
    element.selectedIndex = -1;
    for (const option of chosen) option.selected = true;
    announceChange(element);
    return {};
  }

  try {
    return { snapshot, locate, focus, edit, select }[call]();
  } catch (error) {
    return { error: error.message };
  }
}
