import { Injectable } from '@nestjs/common';
import { LIMITS, parseFolder, Sha256, validate, type FileRef, type Report } from '@paddock/contracts';
import { reportZip } from '@paddock/report';
import { sha256 } from '@paddock/system';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { Database } from '../database/database';
import { notFound, Refusal, tooLarge } from '../http/refusal';
import { BlobStore } from './blob-store';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Caller } from '../access/callers';

/** A file's use is written down at most this often. */
export const USE_NOTED_HOURS = 1;
const READS_AT_ONCE = 32;
const FOLDER_CHUNKS = 1_000;

export const blobKeyOf = (projectId: string, hash: string): string => `${projectId}/${hash.slice(0, 2)}/${hash}`;

/** Inputs and evidence by content hash. A project sees only its own, even of the same bytes. */
@Injectable()
export class ProjectFiles {
  private readonly usedBytes = new LRUCache<string, number>({
    max: 1_000,
    ttl: 2_000,
    fetchMethod: async (id) =>
      (await this.db.sql<{ sum: number | null }>`SELECT sum(bytes)::float8 FROM "File" WHERE "projectId" = ${id}`)[0]!
        .sum ?? 0,
  });

  constructor(
    private readonly db: Database,
    private readonly store: BlobStore,
  ) {}

  /** Those of some files that the project lacks. Asking marks the others as used, which keeps them from retention. */
  async missing(projectId: string, hashes: string[]): Promise<string[]> {
    if (hashes.length === 0) return [];
    const { sql } = this.db;
    const wanted = [...new Set(hashes)];
    const rows = await sql<{ sha256: string; isNoted: boolean | null }>`
      SELECT sha256, "usedAt" > now() - make_interval(hours => ${USE_NOTED_HOURS}) AS "isNoted"
      FROM "File" WHERE "projectId" = ${projectId} AND sha256 = ANY(${wanted})`;
    const old = rows.filter(({ isNoted }) => !isNoted).map(({ sha256 }) => sha256);
    // A file that retention has condemned is taken out of its hands, so that it can be uploaded anew.
    const marked =
      old.length > 0
        ? await sql<{ sha256: string }>`
          WITH condemned AS (DELETE FROM "File" WHERE "projectId" = ${projectId} AND sha256 = ANY(${old}) AND "usedAt" IS NULL)
          UPDATE "File" SET "usedAt" = now() WHERE "projectId" = ${projectId} AND sha256 = ANY(${old}) AND "usedAt" IS NOT NULL
          RETURNING sha256`
        : [];
    const present = new Set([...rows.filter(({ isNoted }) => isNoted), ...marked].map(({ sha256 }) => sha256));
    return wanted.filter((hash) => !present.has(hash));
  }

  /** Like `missing`, but a folder also counts as missing if any of its files is. */
  async missingInputs(projectId: string, refs: FileRef[]): Promise<Set<string>> {
    const missing = new Set(
      await this.missing(
        projectId,
        refs.map(({ sha256 }) => sha256),
      ),
    );
    for (const hash of new Set(
      refs.filter((ref) => ref.folder && !missing.has(ref.sha256)).map(({ sha256 }) => sha256),
    )) {
      const content = await this.store.read(blobKeyOf(projectId, hash));
      // The start of something far too large to be a folder is no JSON.
      const members = Object.values(parseFolder(await text(content.take(FOLDER_CHUNKS))));
      if ((await this.missing(projectId, members)).length > 0) missing.add(hash);
    }
    return missing;
  }

  /** A full project takes on nothing new. What runs may still store its evidence, and nothing is removed to make room. */
  async assertRoom({ projectId, storageMb }: Caller): Promise<void> {
    if (storageMb === null) return;
    const usedMb = (await this.usedBytes.forceFetch(projectId)) / 2 ** 20;
    if (usedMb < storageMb) return;
    const detail = `The project's files take ${Math.floor(usedMb)} MB, and its quota is ${storageMb} MB`;
    throw new Refusal(507, 'storage_full', detail, "The farm's operator can raise it, or shorten the retention.");
  }

  /** Stores those of `blobs` that are wanted and new, and resolves to the wanted hashes that are still missing. */
  async complete(projectId: string, wanted: string[], blobs: Buffer[]): Promise<string[]> {
    const given = new Map(blobs.map((blob) => [sha256(blob), blob]));
    const missing = await this.missing(projectId, wanted);
    const fresh = missing.filter((hash) => given.has(hash));
    await Promise.all(fresh.map((hash) => this.store.write(blobKeyOf(projectId, hash), given.get(hash)!)));
    if (fresh.length > 0)
      await this.register(
        projectId,
        fresh,
        fresh.map((hash) => given.get(hash)!.length),
      );
    return missing.filter((hash) => !given.has(hash));
  }

  async receive(projectId: string, claimed: string, { headers, raw }: FastifyRequest): Promise<void> {
    validate(Sha256, claimed);
    if (Number(headers['content-length']) > LIMITS.fileBytes) throw tooLarge(LIMITS.fileBytes);
    const hash = createHash('sha256');
    let bytes = 0;
    async function* measure(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
      for await (const chunk of chunks) {
        if ((bytes += chunk.length) > LIMITS.fileBytes) throw tooLarge(LIMITS.fileBytes);
        hash.update(chunk);
        yield chunk;
      }
    }
    await this.store.withStagedFile(async (staged) => {
      await pipeline(
        measure(raw.iterator({ destroyOnReturn: false })),
        createWriteStream(staged, { mode: 0o600, flush: true }),
      );
      const actual = hash.digest('hex');
      if (actual !== claimed)
        throw new Refusal(
          400,
          'hash_mismatch',
          `The body's SHA-256 is ${actual}`,
          'Send the bytes unchanged: with curl, --data-binary.',
        );
      await this.missing(projectId, [claimed]);
      await this.store.adopt(blobKeyOf(projectId, claimed), staged);
    });
    await this.register(projectId, [claimed], [bytes]);
  }

  /** A file is sent as a download that can run nothing, whatever it holds. */
  async send(projectId: string, hash: string, reply: FastifyReply): Promise<Readable> {
    const [file] = await this.db.sql<{
      bytes: number;
    }>`SELECT bytes FROM "File" WHERE "projectId" = ${projectId} AND sha256 = ${hash} AND "usedAt" IS NOT NULL`;
    if (!file) throw notFound('file');
    const content = await this.store.read(blobKeyOf(projectId, hash));
    reply.headers({
      'content-length': file.bytes,
      'content-disposition': 'attachment',
      'content-security-policy': 'sandbox',
    });
    return content;
  }

  async readSmall(projectId: string, hashes: string[]): Promise<Record<string, string>> {
    const files = await this.db.sql<{ sha256: string }>`
      SELECT sha256 FROM "File"
      WHERE "projectId" = ${projectId} AND sha256 = ANY(${hashes}) AND bytes <= ${LIMITS.smallFileBytes} AND "usedAt" IS NOT NULL`;
    const entries = await pLimit(READS_AT_ONCE).map(files, async ({ sha256 }) => {
      const content = await this.store.readWhole(blobKeyOf(projectId, sha256));
      return [sha256, content.toString('base64')];
    });
    return Object.fromEntries(entries);
  }

  zip(projectId: string, report: Report): Readable {
    try {
      return reportZip(report, (hash) => this.store.readWhole(blobKeyOf(projectId, hash)));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw new Refusal(422, 'too_large', error.message, 'Use "paddock jobs report".');
    }
  }

  private async register(projectId: string, hashes: string[], sizes: number[]): Promise<void> {
    await this.db.sql`
      INSERT INTO "File" ("projectId", sha256, bytes)
      SELECT ${projectId}, * FROM unnest(${hashes}::text[], ${sizes}::bigint[]) ORDER BY 2 ON CONFLICT DO NOTHING`;
  }
}
