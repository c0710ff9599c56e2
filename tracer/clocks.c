/* The kernel maps a small library, the vDSO, into each process, and every runtime looks there for its clock
 * functions, be it linked statically or not. We write our own over it. The kernel then gives the process a
 * private copy of that page, in which we also keep the offsets. */
#include "tracer/clocks.h"

#include <elf.h>
#include <stddef.h>
#include <sys/time.h>

/* The sum of two such times, and of one and the present, still fits. */
#define LONGEST_S (INT64_C(130) * 365 * 86400)

#define CLOCK_COUNT 12
G_STATIC_ASSERT(CLOCK_COUNT == CLOCK_TAI + 1);

/* The code is data here, and runs only in the tree. It finds the offsets, one for each clock, at its end. */
// clang-format off
__asm__(".pushsection .rodata\n"
        "vdso_code:\n"
        "vdso_clock_gettime:\n"
        "    mov $" G_STRINGIFY(CLOCKS_PASSWORD) ", %edx\n"
        "    mov $228, %eax\n"
        "    syscall\n"
        "    test %eax, %eax\n"
        "    jnz 1f\n"
        "    mov %edi, %edi\n"
        "    cmp $" G_STRINGIFY(CLOCK_COUNT) ", %edi\n"
        "    jae 1f\n"
        "    lea vdso_code_end(%rip), %rcx\n"
        "    imul $1000000000, (%rsi), %rax\n"
        "    add 8(%rsi), %rax\n"
        "    add (%rcx,%rdi,8), %rax\n"
        "    mov $1000000000, %ecx\n"
        "    xor %edx, %edx\n"
        "    div %rcx\n"
        "    mov %rax, (%rsi)\n"
        "    mov %rdx, 8(%rsi)\n"
        "    xor %eax, %eax\n"
        "1:  ret\n"
        /* Gives the calendar's seconds in rax and its nanoseconds in rdx, and the first argument in r8. */
        "vdso_calendar:\n"
        "    mov %rdi, %r8\n"
        "    sub $16, %rsp\n"
        "    xor %edi, %edi\n"
        "    mov %rsp, %rsi\n"
        "    call vdso_clock_gettime\n"
        "    pop %rax\n"
        "    pop %rdx\n"
        "    ret\n"
        "vdso_time:\n"
        "    call vdso_calendar\n"
        "    test %r8, %r8\n"
        "    jz 1f\n"
        "    mov %rax, (%r8)\n"
        "1:  ret\n"
        "vdso_gettimeofday:\n"
        "    test %rsi, %rsi\n"
        "    jz 1f\n"
        "    movq $0, (%rsi)\n"
        "1:  call vdso_time\n"
        "    test %r8, %r8\n"
        "    jz 1f\n"
        "    mov %edx, %eax\n"
        "    mov $1000, %ecx\n"
        "    xor %edx, %edx\n"
        "    div %ecx\n"
        "    mov %rax, 8(%r8)\n"
        "1:  xor %eax, %eax\n"
        "    ret\n"
        "    .org vdso_code + 256\n"
        "vdso_code_end:\n"
        ".popsection\n");
// clang-format on

extern const char vdso_code[256], vdso_clock_gettime[], vdso_gettimeofday[], vdso_time[];

struct vdso_names {
    char none[1], library[16], version[10], clock_gettime[21], gettimeofday[20], time[12];
};

struct version {
    Elf64_Verdef definition;
    Elf64_Verdaux name;
};

enum { SYMBOL_COUNT = 4, VERSION_INDEX = 2 };

/* The least that glibc, musl and Go accept as a shared library. */
struct image {
    Elf64_Ehdr header;
    Elf64_Phdr segments[2];
    Elf64_Dyn dynamic[10];
    Elf64_Sym symbols[SYMBOL_COUNT];
    Elf64_Word hash[3 + SYMBOL_COUNT];
    Elf64_Half symbol_versions[SYMBOL_COUNT];
    struct version versions[2];
    struct vdso_names names;
    struct timespec forever;
    char code[sizeof vdso_code];
    int64_t offsets_ns[CLOCK_COUNT];
};

#define AT(member) offsetof(struct image, member)
#define NAME(member) offsetof(struct vdso_names, member)
G_STATIC_ASSERT(AT(offsets_ns) == AT(code) + sizeof vdso_code);

static const struct image blank_image = {
    .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
               .e_type = ET_DYN,
               .e_machine = EM_X86_64,
               .e_version = EV_CURRENT,
               .e_phoff = AT(segments),
               .e_ehsize = sizeof(Elf64_Ehdr),
               .e_phentsize = sizeof(Elf64_Phdr),
               .e_phnum = 2},
    .segments = {{.p_type = PT_LOAD,
                  .p_flags = PF_R | PF_X,
                  .p_filesz = sizeof(struct image),
                  .p_memsz = sizeof(struct image),
                  .p_align = 4096},
                 {.p_type = PT_DYNAMIC,
                  .p_flags = PF_R,
                  .p_offset = AT(dynamic),
                  .p_vaddr = AT(dynamic),
                  .p_filesz = sizeof blank_image.dynamic,
                  .p_memsz = sizeof blank_image.dynamic,
                  .p_align = 8}},
    .dynamic = {{DT_SONAME, {NAME(library)}},
                {DT_HASH, {AT(hash)}},
                {DT_STRTAB, {AT(names)}},
                {DT_STRSZ, {sizeof(struct vdso_names)}},
                {DT_SYMTAB, {AT(symbols)}},
                {DT_SYMENT, {sizeof(Elf64_Sym)}},
                {DT_VERSYM, {AT(symbol_versions)}},
                {DT_VERDEF, {AT(versions)}},
                {DT_VERDEFNUM, {2}}},
    /* One bucket, whose chain holds every symbol. */
    .hash = {1, SYMBOL_COUNT, 1, 0, 2, 3, 0},
    .symbol_versions = {0, VERSION_INDEX, VERSION_INDEX, VERSION_INDEX},
    .versions = {{{.vd_version = VER_DEF_CURRENT,
                   .vd_flags = VER_FLG_BASE,
                   .vd_ndx = 1,
                   .vd_cnt = 1,
                   .vd_aux = sizeof(Elf64_Verdef),
                   .vd_next = sizeof(struct version)},
                  {NAME(library)}},
                 {{.vd_version = VER_DEF_CURRENT,
                   .vd_ndx = VERSION_INDEX,
                   .vd_cnt = 1,
                   .vd_hash = 0x3ae75f6, /* the ELF hash of its name */
                   .vd_aux = sizeof(Elf64_Verdef)},
                  {NAME(version)}}},
    .names = {"", "linux-vdso.so.1", "LINUX_2.6", "__vdso_clock_gettime", "__vdso_gettimeofday",
              "__vdso_time"},
    .forever = {.tv_sec = INT64_MAX},
};

static Elf64_Sym function(size_t name, const char *code)
{
    return (Elf64_Sym){.st_name = (Elf64_Word)name,
                       .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                       .st_shndx = 1,
                       .st_value = AT(code) + ((uintptr_t)code - (uintptr_t)vdso_code)};
}

bool clocks_install(struct tracee *process)
{
    struct image image = blank_image;
    image.symbols[1] = function(NAME(clock_gettime), vdso_clock_gettime);
    image.symbols[2] = function(NAME(gettimeofday), vdso_gettimeofday);
    image.symbols[3] = function(NAME(time), vdso_time);
    memcpy(image.code, vdso_code, sizeof vdso_code);
    for (clockid_t clock = 0; clock < CLOCK_COUNT; clock++)
        image.offsets_ns[clock] = clocks_offset_ns(process->tree, clock);
    return process->vdso && tracee_write(process, process->vdso, &image, sizeof image);
}

void clocks_update(const struct tracee *process)
{
    int64_t offsets_ns[CLOCK_COUNT];
    for (clockid_t clock = 0; clock < CLOCK_COUNT; clock++)
        offsets_ns[clock] = clocks_offset_ns(process->tree, clock);
    if (process->has_our_clocks)
        tracee_write(process, process->vdso + AT(offsets_ns), offsets_ns, sizeof offsets_ns);
}

uint64_t clocks_forever(const struct tracee *process)
{
    return process->vdso + AT(forever);
}

struct timespec clocks_timespec(int64_t ns)
{
    return (struct timespec){ns / NS_PER_S, ns % NS_PER_S};
}

bool clocks_ns(struct timespec time, int64_t *ns)
{
    if (time.tv_sec < 0 || time.tv_nsec < 0 || time.tv_nsec >= NS_PER_S)
        return false;
    *ns = MIN(time.tv_sec, LONGEST_S) * NS_PER_S + time.tv_nsec;
    return true;
}

static bool is_calendar(clockid_t clock)
{
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_REALTIME_ALARM ||
           clock == CLOCK_TAI;
}

bool clocks_is_moved(clockid_t clock)
{
    return is_calendar(clock) || clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW ||
           clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_BOOTTIME || clock == CLOCK_BOOTTIME_ALARM;
}

int64_t clocks_offset_ns(const struct tree *tree, clockid_t clock)
{
    if (!clocks_is_moved(clock))
        return 0;
    return (is_calendar(clock) ? tree->offsets.calendar_ms : tree->offsets.monotonic_ms) * NS_PER_MS;
}

int64_t clocks_now_ns(const struct tree *tree, clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec + clocks_offset_ns(tree, clock);
}

int64_t clocks_left_ns(const struct tree *tree, struct deadline deadline)
{
    return deadline.ns - clocks_now_ns(tree, deadline.clock);
}

int64_t clocks_monotonic_ns(const struct tree *tree, struct deadline deadline)
{
    if (deadline.clock == CLOCK_MONOTONIC)
        return deadline.ns;
    int64_t left_ns = clocks_left_ns(tree, deadline);
    return clocks_now_ns(tree, CLOCK_MONOTONIC) + left_ns;
}

struct deadline clocks_after(const struct tree *tree, int64_t ns)
{
    return (struct deadline){CLOCK_MONOTONIC, clocks_now_ns(tree, CLOCK_MONOTONIC) + ns};
}

/* Where these cannot write, the kernel is left to refuse the call. */

void clocks_on_clock_gettime(struct thread *thread)
{
    clockid_t clock = (clockid_t)thread->call.args[0];
    if (!clocks_is_moved(clock))
        return;
    struct timespec now = clocks_timespec(clocks_now_ns(thread->process->tree, clock));
    if (tracee_write(thread->process, thread->call.args[1], &now, sizeof now))
        thread_skip_call(thread, 0);
}

void clocks_on_gettimeofday(struct thread *thread)
{
    struct timespec now = clocks_timespec(clocks_now_ns(thread->process->tree, CLOCK_REALTIME));
    struct timeval time = {now.tv_sec, now.tv_nsec / 1000};
    tracee_write(thread->process, thread->call.args[1], &(struct timezone){0}, sizeof(struct timezone));
    if (tracee_write(thread->process, thread->call.args[0], &time, sizeof time))
        thread_skip_call(thread, 0);
}

void clocks_on_time(struct thread *thread)
{
    time_t now = clocks_now_ns(thread->process->tree, CLOCK_REALTIME) / NS_PER_S;
    if (!thread->call.args[0] || tracee_write(thread->process, thread->call.args[0], &now, sizeof now))
        thread_skip_call(thread, now);
}
