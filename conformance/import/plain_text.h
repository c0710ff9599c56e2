/* Takes off what terminals, container runtimes and the web put in the middle of a captured value. */
#pragma once

#include <stddef.h>

/* Without colours, and with each line as the program in a container wrote it. Lines keep their numbers. */
char *plain_text_of_log(const char *text);

/* The characters with which the encodings of plain_text_decode() begin. */
#define PLAIN_TEXT_STARTS "%{7"
#define PLAIN_TEXT_HEX_DIGITS "0123456789abcdefABCDEF"

/* The JSON that `text` begins with in a URL's or HTML's escapes, or in hexadecimal; otherwise NULL. `length`
 * is how much of `text` it looked at. */
char *plain_text_decode(const char *text, size_t *length);
