#pragma once

#include <glib.h>

/* A test's function is named for the behaviour that it shows, and so is the test. */
#define ADD_TEST(function) g_test_add_func("/" #function, function)

/* Frees the text that `expression` gives. */
#define assert_text(expression, expected)                                                          \
    do {                                                                                           \
        g_autofree char *text = (expression);                                                      \
        g_assert_cmpstr(text, ==, expected);                                                       \
    } while (0)
