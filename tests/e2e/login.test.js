// Every way of signing in, through unmodified jsforce and by hand.
import assert from 'node:assert/strict';
import crypto from 'node:crypto';
import test from 'node:test';
import jsforce from 'jsforce';
import { serve } from './support.js';

const redirectUri = 'http://localhost/callback';
const JWT_GRANT = 'urn:ietf:params:oauth:grant-type:jwt-bearer';

const app = ({ loginUrl, clientId, clientSecret }) => ({ loginUrl, clientId, clientSecret, redirectUri });
const countUsers = async (connection) => (await connection.query('SELECT Id FROM User')).totalSize;

async function post(org, endpoint, fields, headers) {
  const reply = await fetch(`${org.loginUrl}/services/oauth2/${endpoint}`, {
    method: 'POST',
    body: new URLSearchParams(fields),
    headers,
  });
  const text = await reply.text();
  return { status: reply.status, text, body: text.startsWith('{') ? JSON.parse(text) : undefined };
}

const client = (org) => ({ client_id: org.clientId, client_secret: org.clientSecret });
const byPassword = (org, changes) =>
  post(org, 'token', {
    grant_type: 'password',
    ...client(org),
    username: org.username,
    password: org.password,
    ...changes,
  });

function assertRefused(reply, error, description) {
  assert.deepEqual([reply.status, reply.body], [400, { error, error_description: description }]);
}

async function approve(url) {
  const reply = await fetch(url, { redirect: 'manual' });
  assert.equal(reply.status, 302);
  return new URL(reply.headers.get('location')).searchParams;
}

function assertion(privateKey, claims, alg = 'RS256') {
  const signed = [{ alg }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${signed}.${crypto.sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`;
}

test('jsforce logs in by password and by client credentials, and learns who it is', async (t) => {
  const org = await serve(t);
  const connection = new jsforce.Connection({ oauth2: app(org) });
  const { id, organizationId } = await connection.login(org.username, org.password);
  assert.equal(organizationId, org.orgId);
  const identity = await connection.identity();
  assert.deepEqual([identity.user_id, identity.username], [id, org.username]);
  assert.equal((await connection.sobject('User').retrieve(id)).Username, org.username);

  const service = new jsforce.Connection({ oauth2: app(org) });
  await service.authorize({ grant_type: 'client_credentials' });
  assert.equal((await service.request(`${org.loginUrl}/services/oauth2/userinfo`)).organization_id, org.orgId);

  await connection.logout();
  await assert.rejects(countUsers(service), /Unable to refresh session/, 'the two shared a token');
});

test('jsforce logs in and out by SOAP, and again by itself when its session ends', async (t) => {
  const org = await serve(t);
  const password = 'a<b&"c"';
  await org.steps({ define: { users: { 'ana@example.com': { password, securityToken: 'K3y', lastName: 'A & B' } } } });
  const connection = new jsforce.Connection({ loginUrl: org.loginUrl });
  await assert.rejects(connection.login('ana@example.com', password), /INVALID_LOGIN: Invalid username/);
  await connection.login('ana@example.com', `${password}K3y`);
  assert.equal(connection.instanceUrl, org.loginUrl);
  await org.steps({ expire: 'sessions' });
  assert.equal(await countUsers(connection), 2);

  const { accessToken } = connection;
  await connection.logout();
  const stale = new jsforce.Connection({ instanceUrl: org.loginUrl, accessToken });
  await assert.rejects(countUsers(stale), { errorCode: 'INVALID_SESSION_ID' });

  const recent = new jsforce.Connection({ loginUrl: org.loginUrl, version: '66.0' });
  await assert.rejects(recent.login(org.username, org.password), /not available in the API version specified/);
  const odd = await fetch(`${org.loginUrl}/services/Soap/u/%01%3C`, { method: 'POST', body: '<e><Body><login/></Body></e>' });
  assert.match(await odd.text(), /specified \(\uFFFD&lt;\)/);
});

test('jsforce redeems an authorization code with PKCE, refreshes, and revokes', async (t) => {
  const org = await serve(t);
  const oauth2 = new jsforce.OAuth2({ ...app(org), useVerifier: true });
  const granted = await approve(oauth2.getAuthorizationUrl({ state: 'a b&c' }));
  assert.equal(granted.get('state'), 'a b&c');
  const connection = new jsforce.Connection({ oauth2 });
  await connection.authorize(granted.get('code'));
  const { accessToken, refreshToken } = connection;
  await assert.rejects(oauth2.requestToken(granted.get('code')), /expired authorization code/);

  await org.steps({ advance: '3h' });
  assert.equal(await countUsers(connection), 1);
  assert.notEqual(connection.accessToken, accessToken);

  await oauth2.revokeToken(refreshToken);
  await assert.rejects(countUsers(connection), /expired access\/refresh token/);
  await assert.rejects(oauth2.revokeToken(refreshToken), { name: 'invalid_token' });

  const stolen = (await approve(oauth2.getAuthorizationUrl({}))).get('code');
  const thief = new jsforce.OAuth2({ ...app(org), useVerifier: true });
  await assert.rejects(thief.requestToken(stolen), /invalid code verifier/);
});

test('an app can restrict its callbacks and rotate its refresh tokens', async (t) => {
  const org = await serve(t);
  await org.steps({ define: { apps: { orgsim: { callbackUrls: [redirectUri], rotateRefreshTokens: true } } } });
  const elsewhere = new jsforce.OAuth2({ ...app(org), redirectUri: 'http://localhost/other' });
  const refused = await fetch(elsewhere.getAuthorizationUrl({}), { redirect: 'manual' });
  assert.match(await refused.text(), /^error=redirect_uri_mismatch&/);

  const oauth2 = new jsforce.OAuth2(app(org));
  assert.equal((await approve(oauth2.getAuthorizationUrl({ login_hint: 'nobody' }))).get('error'), 'access_denied');
  const first = await oauth2.requestToken((await approve(oauth2.getAuthorizationUrl({}))).get('code'));
  const second = await oauth2.refreshToken(first.refresh_token);
  await assert.rejects(oauth2.refreshToken(first.refresh_token), /expired access\/refresh token/);
  assert.ok((await oauth2.refreshToken(second.refresh_token)).access_token);
});

test("a JWT is checked against the app's key, audience, expiry and approved users", async (t) => {
  const org = await serve(t);
  const [own, other] = [1, 2].map(() => crypto.generateKeyPairSync('rsa', { modulusLength: 2048 }));
  const certificate = own.publicKey.export({ type: 'spki', format: 'pem' });
  await org.steps({ define: { users: { bo: {} }, apps: { orgsim: { certificate, approvedUsers: ['integration'] } } } });
  const exp = Math.floor(Date.now() / 1000) + 180;
  const claims = { iss: org.clientId, sub: org.username, aud: 'https://login.salesforce.com', exp };
  const offer = (changes, key = own, alg = 'RS256') =>
    post(org, 'token', { grant_type: JWT_GRANT, assertion: assertion(key.privateKey, { ...claims, ...changes }, alg) });

  const connection = new jsforce.Connection({ loginUrl: org.loginUrl, instanceUrl: org.loginUrl });
  await connection.authorize({ grant_type: JWT_GRANT, assertion: assertion(own.privateKey, claims) });
  assert.equal(await countUsers(connection), 2);
  for (const quirk of [{ exp: String(exp) }, { exp: exp * 1000 }, { aud: 'test.salesforce.com' }]) {
    assert.deepEqual(Object.keys((await offer(quirk)).body), ['access_token', 'scope', 'instance_url', 'id', 'token_type']);
  }
  assertRefused(await offer({}, other), 'invalid_grant', 'invalid assertion');
  assertRefused(await offer({}, own, 'none'), 'invalid_grant', 'invalid assertion');
  assertRefused(await offer({ aud: 'https://example.com' }), 'invalid_grant', 'audience is invalid');
  assertRefused(await offer({ exp: exp - 600 }), 'invalid_grant', 'expired authorization code');
  assertRefused(await offer({ sub: 'nobody@example.com' }), 'invalid_grant', "user hasn't approved this consumer");
  assert.equal((await offer({ sub: 'bo@orgsim.example' })).body.error, 'invalid_app_access');
});

test('the token reply is signed, and each mistake has its own error', async (t) => {
  const org = await serve(t);
  const { body } = await byPassword(org);
  assert.deepEqual(Object.keys(body), ['access_token', 'instance_url', 'id', 'token_type', 'issued_at', 'signature']);
  assert.deepEqual(Object.keys((await post(org, 'token', { grant_type: 'client_credentials', client_id: org.clientId, client_secret: org.clientSecret })).body), ['access_token', 'signature', 'scope', 'instance_url', 'id', 'token_type', 'issued_at']);
  assert.match(body.access_token, new RegExp(`^${org.orgId.slice(0, 15)}![\\w.]{96}$`));
  assert.equal(body.signature, crypto.createHmac('sha256', org.clientSecret).update(body.id + body.issued_at).digest('base64'));

  assertRefused(await byPassword(org, { password: `${org.password}x` }), 'invalid_grant', 'authentication failure');
  assertRefused(await byPassword(org, { username: 'integration' }), 'invalid_grant', 'authentication failure');
  assertRefused(await byPassword(org, { client_id: 'x' }), 'invalid_client_id', 'client identifier invalid');
  assertRefused(await byPassword(org, { client_secret: '' }), 'invalid_client', 'invalid client credentials');
  assertRefused(await byPassword(org, { grant_type: 'x' }), 'unsupported_grant_type', 'grant type not supported');

  const Authorization = `Basic ${btoa(`${org.clientId}:${org.clientSecret}`)}`;
  assert.equal((await post(org, 'token', { grant_type: 'client_credentials' }, { Authorization })).status, 200);
  const userinfo = await fetch(`${org.loginUrl}/services/oauth2/userinfo`, { headers: { Authorization: 'Bearer x' } });
  assert.deepEqual([userinfo.status, await userinfo.text()], [403, 'Bad_OAuth_Token']);

  const journal = JSON.stringify(await org.journal());
  for (const secret of [org.password, org.clientSecret, body.access_token]) assert.ok(!journal.includes(secret));
});

test('a session lasts while it is used, and ends when it idles or its user is deactivated', async (t) => {
  const org = await serve(t);
  const isActive = async (token) => (await post(org, 'introspect', { ...client(org), token })).body.active;
  const accessToken = await org.token();
  const connection = new jsforce.Connection({ instanceUrl: org.loginUrl, accessToken });
  for (let i = 0; i < 2; i++) {
    await org.steps({ advance: '90m' });
    assert.equal(await countUsers(connection), 1);
  }
  await org.steps({ advance: '2h' });
  assert.equal(await isActive(accessToken), false);

  const next = await org.token();
  assert.equal(await isActive(next), true);
  await org.steps({ define: { users: { integration: { active: false } } } });
  assert.equal(await isActive(next), false);
  assertRefused(await byPassword(org), 'invalid_grant', 'inactive user');
});
