import { z } from 'zod';
import { Duration, TextMatch, Viewport } from '../basics';
import { DEFAULTS } from '../units';
import { NoArgument, verb } from './verb';

export const webProperties = { consoleErrors: z.int().min(0), download: TextMatch, lastDialog: TextMatch };

const Method = z.string().regex(/^[A-Za-z]+$/, 'expected an HTTP method, such as POST');
const message = {
  headers: z.record(z.string().regex(/^[\w-]+$/), z.string().regex(/^[^\r\n\0]*$/, 'expected one line')).optional(),
  body: z.string().optional(),
  json: z.unknown().optional().describe('A body, sent as JSON.'),
};
const oneBody = ({ body, json }: { body?: string; json?: unknown }): string | false =>
  body !== undefined && json !== undefined && 'give "body" or "json", not both';

export const webVerbs = {
  dialog: verb(
    { dialog: z.enum(['accept', 'dismiss']), with: z.string().optional() },
    { kind: 'act', summary: 'Say how to answer the next alert, confirm or prompt.' },
  ),
  tab: verb(
    {
      tab: z.union([
        z.int().min(0),
        z.enum(['new', 'last', 'close', 'list']),
        z.strictObject({
          url: TextMatch.optional(),
          title: TextMatch.optional(),
          new: z.string().optional().describe('Open this URL in a new tab.'),
          viewport: Viewport.optional(),
        }),
      ]),
    },
    {
      kind: 'act',
      timeout: '10s',
      summary: 'Go to a tab by number (from 0), URL or title; open one, close this one, or list them.',
      rule({ tab }) {
        if (typeof tab !== 'object') return false;
        const picks = (tab.url ?? tab.title) !== undefined;
        return picks === (tab.new !== undefined) && 'give "new", or else "url" or "title"';
      },
    },
  ),
  network: verb(
    {
      network: z
        .strictObject({
          contains: TextMatch.describe('Only requests whose URL holds this.'),
          failed: z.boolean(),
          bodies: z.boolean(),
          limit: z.int().min(1).max(200),
        })
        .partial()
        .nullable(),
    },
    { kind: 'look', level: 'programmatic', summary: "List the page's latest requests, with status and timing." },
  ),
  request: verb(
    { request: z.string(), method: Method.optional(), ...message },
    {
      kind: 'act',
      level: 'programmatic',
      timeout: DEFAULTS.openTimeout,
      summary: "Send an HTTP request with the page's cookies.",
      rule: oneBody,
    },
  ),
  mock: verb(
    {
      mock: TextMatch.describe("A URL, relative to the target's, in which * stands for anything."),
      method: Method.optional(),
      status: z.int().min(200).max(599).optional(),
      ...message,
      abort: z.boolean().optional().describe('Fail as if the network were down.'),
      delay: Duration.optional(),
      times: z.int().min(1).optional(),
    },
    { kind: 'act', level: 'programmatic', summary: "Answer later requests in the server's place.", rule: oneBody },
  ),
  performance: verb(
    { performance: NoArgument },
    {
      kind: 'look',
      level: 'programmatic',
      timesDrawing: true,
      summary: "Read the page's load times, layout shift and size.",
    },
  ),
  saveState: verb(
    { saveState: NoArgument },
    {
      kind: 'act',
      level: 'programmatic',
      timeout: DEFAULTS.openTimeout,
      summary: 'Keep the cookies and local storage as a file, for a later target\'s "state".',
    },
  ),
};
