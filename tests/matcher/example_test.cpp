// The example's own tests, built here against the source tree.
#include "examples/matchers/cpp/matcher_test.cpp"
