TESTS += tests/layers/check.test.mjs
EXTRA_DIST += tests/layers/check.mjs tests/layers/check.test.mjs tests/layers/layers.txt
