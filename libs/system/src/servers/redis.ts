import { tmpdir } from 'node:os';
import { findProgram } from '../programs';
import { freePort, HOST, newPassword, notInstalled, serve, type PrivateServer, type ServerOptions } from './serve';

export const findRedis = (): string | undefined => findProgram(['redis-server', 'valkey-server']);

export async function startRedis({
  port,
  log,
  password = newPassword(),
}: ServerOptions & { password?: string } = {}): Promise<PrivateServer> {
  const program = findRedis();
  if (!program) throw notInstalled('Redis');
  port ??= await freePort();
  // On standard input, because anybody can read a command line.
  const input = `bind ${HOST}\nport ${port}\nrequirepass ${password}\nsave ""\nmaxmemory-policy noeviction\n`;
  const server = await serve([program, '-'], { input, log, cwd: tmpdir(), ready: /ready to accept connections/i });
  return { url: `redis://default:${password}@${HOST}:${port}`, ...server };
}
