#include "reports/console.h"

#include <string.h>

const struct console_page *console_find(const char *path)
{
    const char *wanted = strcmp(path, "/") == 0 ? "/console.html" : path;
    for (const struct console_page *page = console_pages; page->name; page++)
        if (strcmp(page->name, wanted) == 0)
            return page;
    return NULL;
}
