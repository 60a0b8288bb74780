import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build*/', '**/node_modules/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' },
  },
  {
    files: ['engine/**/*.js', 'compiler/**/*.js', '**/webchat.test.mjs'],
    languageOptions: { globals: globals.browser },
  },
];
