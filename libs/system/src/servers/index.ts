export * from './postgres';
export * from './redis';
export type { PrivateServer, ServerOptions } from './serve';
