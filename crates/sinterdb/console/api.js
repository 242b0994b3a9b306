// Requests to the server. The token lasts for as long as the tab does.

export class SignedOut extends Error {}

export const account = () => sessionStorage.getItem('account');

/**
 * @param {'GET' | 'POST'} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function request(method, path, body) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem('token')}` };
  const response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error('The server does not answer.');
  });
  const content = await response.json();
  if (response.status === 401) {
    sessionStorage.clear();
    throw new SignedOut(content.error);
  }
  if (!response.ok) throw new Error(content.error);
  return content;
}

/**
 * @param {string} user
 * @param {string} password
 */
export async function signIn(user, password) {
  const granted = await request('POST', 'sign-in', { user, password });
  sessionStorage.setItem('token', granted.token);
  sessionStorage.setItem('account', granted.account);
}

export const signOut = () => request('POST', 'sign-out').finally(() => sessionStorage.clear());
