import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import tseslint from 'typescript-eslint';

/** Which projects each kind of project may import. `docs/architecture.md` says why. */
const mayUse = {
  contracts: [],
  system: ['contracts'],
  engine: ['contracts'],
  report: ['contracts'],
  client: ['contracts', 'system', 'report', 'maestro'],
  mcp: ['contracts', 'system', 'client', 'report'],
  vision: ['contracts', 'engine', 'system'],
  proof: ['contracts', 'engine', 'system'],
  maestro: ['contracts', 'engine', 'system'],
  mobile: ['contracts', 'engine', 'system'],
  driver: ['contracts', 'engine', 'system', 'vision', 'mobile'],
  host: ['contracts', 'engine', 'system', 'vision', 'proof', 'maestro', 'driver', 'client'],
  coordinator: ['contracts', 'system', 'report', 'mcp', 'client'],
  dashboard: ['contracts', 'client'],
  testing: ['contracts', 'engine', 'system', 'client', 'vision'],
  // The command starts both roles, but reaches a running farm through the client alone.
  cli: [
    'contracts',
    'system',
    'client',
    'report',
    'mcp',
    'engine',
    'vision',
    'mobile',
    'driver',
    'host',
    'coordinator',
    'testing',
  ],
  simulation: ['contracts', 'engine', 'system', 'client', 'testing', 'host'],
  bench: ['*'],
};

export default tseslint.config(
  { ignores: ['**/dist', '**/generated', '.nx', '.cache', '**/paddock-report'] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    rules: {
      // Node and browser globals are mixed on purpose in fixtures; the compiler checks the source.
      'no-undef': 'off',
      eqeqeq: 'error',
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-non-null-assertion': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['{apps,libs,workers}/*/src/**/*.{ts,tsx}'],
    ignores: ['**/*.test.ts'],
    plugins: { '@nx': nx },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@nx/enforce-module-boundaries': [
        'error',
        {
          // The command loads most libraries lazily, to start fast.
          checkDynamicDependenciesExceptions: ['@paddock/.*'],
          depConstraints: Object.entries(mayUse).map(([sourceTag, onlyDependOnLibsWithTags]) => ({
            sourceTag,
            onlyDependOnLibsWithTags,
          })),
        },
      ],
    },
  },
);
