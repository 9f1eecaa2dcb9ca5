import { BoundedPattern } from './bounded-pattern';
import { compilePatternsWith } from './text';

compilePatternsWith(BoundedPattern);

export * from './chord';
export * from './describe-node';
export type * from './driver';
export * from './fault';
export type * from './handler';
export * from './matcher';
export * from './progress';
export * from './recorder';
export * from './redactor';
export * from './refs';
export * from './script';
export * from './selector';
export * from './snapshot';
export * from './step-context';
export type * from './surface';
export * from './target-runner';
export * from './text';
export * from './tree';
export { fillWith } from './values';
