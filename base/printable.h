/* The one filter between other people's text and the terminal. A control character, C1 and DEL included,
 * could command the terminal, so it becomes U+FFFD, and so does a byte that is not UTF-8. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* The text with a space for each line break and tab, so that it cannot forge a line of a log. The caller
 * frees it. */
char *printable_line(const char *text);

/* As fprintf(), with line feeds and tabs as the only control characters. */
void printable_printf(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Writes data to standard output: as it is to a file or a pipe, and filtered to a terminal. */
void printable_dump(const char *bytes, size_t size);
