import { Controller } from '@nestjs/common';
import { ROLES, type ResponseOf } from '@paddock/contracts';
import type { FastifyReply } from 'fastify';
import type { Configuration } from 'openid-client';
import { Database } from '../database/database';
import { storable } from '../database/rows';
import { forbidden, Refusal } from '../http/refusal';
import { Route, type Call } from '../http/route';
import { Settings, type OidcGrant, type OidcSettings } from '../settings';
import { AuditLog } from './audit-log';
import { expiry, Issuer, SESSION_MS, SIGN_IN_MS } from './issuer';
import { Vault } from './vault';

const COOKIE = 'paddock-sign-in';
const loadClient = (): Promise<typeof import('openid-client')> => import('openid-client');

/** What a browser carries from the login to the callback, sealed in a cookie. */
interface Journey {
  verifier: string;
  state: string;
  project?: string;
}

/** The strongest grant that some claims earn: in the wanted project, or else in the first that they earn any in. */
function grantFor(claims: Record<string, unknown>, grants: OidcGrant[], project?: string): OidcGrant | undefined {
  const earned = grants.filter(
    ({ claim, value }) =>
      [claims[claim]].flat().includes(value) && (claim !== 'email' || claims.email_verified === true),
  );
  return earned
    .filter((grant) => grant.project === (project ?? earned[0]!.project))
    .sort((a, b) => ROLES.indexOf(b.role) - ROLES.indexOf(a.role))[0];
}

/** Signing in to the dashboard through an OpenID Connect provider: the code flow, with PKCE. */
@Controller()
export class OidcController {
  private discovered?: Configuration;

  constructor(
    private readonly db: Database,
    private readonly settings: Settings,
    private readonly vault: Vault,
    private readonly issuer: Issuer,
    private readonly audit: AuditLog,
  ) {}

  @Route('GET /auth/provider')
  provider(): ResponseOf<'GET /auth/provider'> {
    return { name: this.settings.oidc && new URL(this.settings.oidc.issuer).host };
  }

  @Route('GET /auth/login')
  async login({ query, request, reply }: Call<'GET /auth/login'>): Promise<void> {
    const [client, provider] = await Promise.all([loadClient(), this.discover()]);
    const journey: Journey = { verifier: client.randomPKCECodeVerifier(), state: client.randomState(), ...query };
    const url = client.buildAuthorizationUrl(provider, {
      redirect_uri: `${request.farmUrl}/auth/callback`,
      scope: this.oidc.scope,
      state: journey.state,
      code_challenge: await client.calculatePKCECodeChallenge(journey.verifier),
      code_challenge_method: 'S256',
    });
    this.setCookie(reply, this.vault.sealSecrets({ ...journey })!).header('location', url.href);
  }

  @Route('GET /auth/callback')
  async callback({ request, reply }: Call<'GET /auth/callback'>): Promise<void> {
    const [client, provider] = await Promise.all([loadClient(), this.discover()]);
    this.setCookie(reply, '');
    let journey: Journey;
    let claims: Record<string, unknown>;
    try {
      const sealed = new RegExp(`(?:^|; )${COOKIE}=([^;]+)`).exec(request.headers.cookie ?? '')?.[1];
      if (!sealed) throw new Error('it was not begun in this browser, or took too long');
      journey = this.vault.openSecrets(sealed) as unknown as Journey;
      const checks = { pkceCodeVerifier: journey.verifier, expectedState: journey.state, idTokenExpected: true };
      const tokens = await client.authorizationCodeGrant(provider, new URL(request.farmUrl + request.url), checks);
      const identity = tokens.claims()!;
      const hasMore = provider.serverMetadata().userinfo_endpoint;
      claims = {
        ...(hasMore && (await client.fetchUserInfo(provider, tokens.access_token, identity.sub))),
        ...identity,
      };
    } catch (error) {
      throw new Refusal(401, 'unauthorized', `Signing in failed: ${(error as Error).message}`, 'Try again.');
    }

    const name = storable(String(claims.email ?? claims.preferred_username ?? claims.sub))!;
    const earned = grantFor(claims, this.oidc.grants, journey.project);
    const project = earned && (await this.db.prisma.project.findUnique({ where: { name: earned.project } }));
    if (!earned || !project)
      throw forbidden(`${name} has no role here`, "The farm's operator gives roles in PADDOCK_OIDC_GRANTS.");
    const grant = { name, role: earned.role, runCode: earned.runCode, project: project.name, projectId: project.id };
    // Nobody gets this token. It is what an administrator sees and revokes, and the session ends with it.
    const person = await this.issuer.issue(grant, expiry(SESSION_MS, null));
    const link = await this.issuer.issue({ ...grant, signIn: true, parentId: person.id }, expiry(SIGN_IN_MS, null));
    await this.audit.record({ ...grant, id: person.id }, request, 302, storable(String(claims.sub)));
    reply.header('location', `${request.farmUrl}/#/signin/${link.token}`);
  }

  private get oidc(): OidcSettings {
    if (this.settings.oidc) return this.settings.oidc;
    throw new Refusal(404, 'not_found', 'This farm has no identity provider', 'Sign in with a link or a token.');
  }

  private async discover(): Promise<Configuration> {
    const { issuer, clientId, clientSecret } = this.oidc;
    const { discovery, allowInsecureRequests, ClientSecretBasic } = await loadClient();
    const options = { execute: issuer.startsWith('http:') ? [allowInsecureRequests] : [] };
    return (this.discovered ??= await discovery(
      new URL(issuer),
      clientId,
      {},
      ClientSecretBasic(clientSecret),
      options,
    ));
  }

  private setCookie(reply: FastifyReply, value: string): FastifyReply {
    const secure = reply.request.farmUrl.startsWith('https:') ? '; Secure' : '';
    const age = value ? SIGN_IN_MS / 1_000 : 0;
    return reply.header('set-cookie', `${COOKIE}=${value}; Max-Age=${age}; HttpOnly; SameSite=Lax${secure}`);
  }
}
