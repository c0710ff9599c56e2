/* Paths of files, however they are spelled. The caller frees each result. */
#pragma once

/* The absolute path without links, which is the same for every spelling. The file need not exist yet. */
char *path_real(const char *path);

/* The way from a folder to a file or folder. */
char *path_between(const char *from, const char *to);
