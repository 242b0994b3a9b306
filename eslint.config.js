const { configs } = require('@eslint/js');
const globals = require('globals');

module.exports = [
  configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['tests/**/*.js'], languageOptions: { sourceType: 'commonjs', globals: globals.node } },
  { files: ['crates/sinterdb/console/*.js'], languageOptions: { globals: globals.browser } },
];
