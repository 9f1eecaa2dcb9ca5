// Each project lists the programs that its tests need in a `test-programs.json`:
//   { "a program on the PATH, or an absolute path": "its Debian package" or "conda-forge:NAME" or "unpack:A|B" }
// The last takes just that program out of the first Debian package that exists, where installing it would start a service.
// This runs while npm is still installing, so it imports no package.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { allPass } from './run.js';

const [CONDA, UNPACK] = ['conda-forge:', 'unpack:'];
/** The tests of an unpacked program look here too. */
const UNPACKED = '.cache/programs';
const UNPACK_SCRIPT = `mkdir -p "$1" && cd "$1" && apt-get -qq download "$2" &&
  dpkg-deb --fsys-tarfile "$2"_*.deb | tar -x --strip-components=3 "./usr/bin/$3" && rm "$2"_*.deb`;
/** Where `findProgram` looks on Linux, the only system that the tests run on. */
const tools = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'paddock/tools');
const folders = [...process.env.PATH.split(delimiter), join(tools, 'bin'), '/usr/sbin', UNPACKED];
const has = (name) => folders.some((folder) => existsSync(resolve(folder, name)));
const sourcesOf = (needs) => [...new Set(needs.map(([, source]) => source))];

const run = (...commands) => allPass(commands, { DEBIAN_FRONTEND: 'noninteractive' });
const apt = [...(process.getuid() === 0 ? [] : ['sudo']), 'apt-get', '-qq', '-o=Dpkg::Use-Pty=0'];

function unpacking([program, source]) {
  const packages = source.slice(UNPACK.length).split('|');
  const known = packages.find((name) => spawnSync('apt-cache', ['show', name]).stdout?.length > 0);
  return ['sh', '-c', UNPACK_SCRIPT, 'unpack', UNPACKED, known ?? packages[0], program];
}

async function fromDebian(needs) {
  const packages = sourcesOf(needs.filter(([, source]) => !source.startsWith(UNPACK)));
  return (
    (await run([...apt, 'update'])) &&
    (packages.length === 0 || (await run([...apt, 'install', '-y', '--no-install-recommends', ...packages]))) &&
    run(...needs.filter(([, source]) => source.startsWith(UNPACK)).map(unpacking))
  );
}

function fromConda(needs) {
  const packages = sourcesOf(needs).map((source) => source.slice(CONDA.length));
  const verb = existsSync(join(tools, 'conda-meta')) ? 'install' : 'create';
  return run(['micromamba', verb, '-qy', '-p', tools, '--override-channels', '-c', 'conda-forge', ...packages]);
}

async function install(installer, needs, how) {
  if (needs.length === 0) return true;
  if (has(installer)) return how(needs);
  console.error(`The tests need ${sourcesOf(needs).join(', ')}, and there is no ${installer} to install with.`);
  return false;
}

/** Resolves to whether all are there now. */
export async function installTestPrograms() {
  const needs = ['apps', 'libs', 'workers']
    .flatMap((group) => readdirSync(group).map((name) => join(group, name, 'test-programs.json')))
    .flatMap((file) => (existsSync(file) ? Object.entries(JSON.parse(readFileSync(file, 'utf8'))) : []));
  const missing = needs.filter(([name]) => !has(name));
  const ofConda = missing.filter(([, source]) => source.startsWith(CONDA));
  const ofDebian = missing.filter((need) => !ofConda.includes(need));
  const results = await Promise.all([
    install('apt-get', ofDebian, fromDebian),
    install('micromamba', ofConda, fromConda),
  ]);
  return !results.includes(false);
}
