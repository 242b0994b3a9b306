// Signing in, finding the page that the address names, and keeping it fresh.

import { SignedOut, account, request, signIn, signOut } from './api.js';
import { box, element } from './elements.js';
import { PAGES } from './pages.js';

const REFRESH_MILLISECONDS = 1000;

const brand = () => box('brand', element('img', { src: 'icon.svg', alt: '', width: 24, height: 24 }), 'Sinter');
/** @type {(label: string, input: HTMLElement) => HTMLElement} */
const labelled = (label, input) => element('label', {}, label, input);
const newAlert = () => element('div', { className: 'card alert', role: 'alert' });

/** @param {string} message */
function showSignIn(message = '') {
  const user = element('input', { name: 'user', autocomplete: 'username', required: true });
  const password = element('input', { name: 'password', type: 'password', autocomplete: 'current-password' });
  const refusal = element('div', { className: 'bad', role: 'alert' }, message);
  const form = document.createElement('form');
  form.className = 'card';
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    signIn(user.value, password.value).then(show, (error) => refusal.replaceChildren(error.message));
  });
  form.append(
    brand(),
    labelled('SQL user', user),
    labelled('Password', password),
    refusal,
    element('button', {}, 'Sign in'));
  document.body.replaceChildren(form);
  user.focus();
}

/**
 * What was open stays open, and what had the focus keeps it.
 * @param {HTMLElement} main
 * @param {HTMLElement[]} content
 */
function redraw(main, content) {
  const opened = [...main.querySelectorAll('details[open]')].map((details) => details.id);
  const focused = document.activeElement?.id;
  main.replaceChildren(...content);
  for (const details of main.querySelectorAll('details')) details.open = opened.includes(details.id);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** @param {(typeof PAGES)[number]} page */
async function showPage(page) {
  const [main, loadAlert, actionAlert] = [element('main', {}), newAlert(), newAlert()];
  const links = PAGES.map((it) => element('a', { href: `#${it.name}`, ariaCurrent: it === page ? 'page' : null }, it.title));
  const leave = element('button', { onclick: () => signOut().then(show, show) }, 'Sign out');
  const header = element('header', {}, brand(), element('nav', {}, ...links), box('quiet', account()), leave);
  document.body.replaceChildren(header, loadAlert, actionAlert, main);
  document.title = `${page.title} · Sinter`;

  const report = (/** @type {HTMLElement} */ alert) => (/** @type {Error} */ error) =>
    error instanceof SignedOut ? showSignIn(error.message) : alert.replaceChildren(error.message);
  let shown = '';
  async function refresh() {
    const content = await request('GET', page.name);
    loadAlert.replaceChildren();
    // A redraw would take away the text that the user is selecting.
    if (JSON.stringify(content) === shown || getSelection()?.toString()) return;
    shown = JSON.stringify(content);
    redraw(main, page.render(content, post));
  }
  /** @param {string} path */
  function post(path) {
    actionAlert.replaceChildren();
    request('POST', path).then(refresh).catch(report(actionAlert));
  }
  while (main.isConnected) {
    if (!document.hidden) await refresh().catch(report(loadAlert));
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MILLISECONDS));
  }
}

function show() {
  if (account() === null) showSignIn();
  else showPage(PAGES.find((page) => `#${page.name}` === location.hash) ?? PAGES[0]);
}

addEventListener('hashchange', show);
show();
