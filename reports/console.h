/* The pages of the console and the report, which are built into the program from reports/pages/. */
#pragma once

#include <stddef.h>

struct console_page {
    const char *name;
    const char *content_type;
    const char *bytes; /* a NUL follows them */
    size_t length;
};

/* `path` is "/" for the console itself, or a file such as "/style.css". NULL if there is none. */
const struct console_page *console_find(const char *path);

/* Made by scripts/embed; ends with a NULL name. */
extern const struct console_page console_pages[];
