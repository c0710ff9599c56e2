#include "tracer/calls.h"

#include "tracer/clocks.h"
#include "tracer/sockets.h"
#include "tracer/timers.h"
#include "tracer/waits.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

/* A condition on the low half of an argument. */
struct argument_test {
    enum { TEST_NONE, TEST_IS, TEST_IS_NOT } kind;
    int arg;
    uint32_t value;
    uint32_t ignored_bits;
};

/* A call that passes the tests stops. One with a `timeout` and no `handler` stops only if it has been given a
 * timeout. */
struct rule {
    int number;
    struct argument_test tests[2];
    void (*handler)(struct thread *thread);
    struct timeout timeout;
};

#define IS(index, wanted)                                                                                    \
    {                                                                                                        \
        .kind = TEST_IS, .arg = (index), .value = (wanted)                                                   \
    }
#define FUTEX_IS(command)                                                                                    \
    {                                                                                                        \
        .kind = TEST_IS, .arg = 1, .value = (command), .ignored_bits = ~FUTEX_CMD_MASK                       \
    }
#define MS_IN(index) .timeout = {.form = TIMEOUT_MS, .arg = (index)}
#define TIMESPEC_IN(index, ...) .timeout = {.form = TIMEOUT_TIMESPEC, .arg = (index), __VA_ARGS__}

/* A lock on a file may be held by anybody. */
static void on_file_lock(struct thread *thread)
{
    thread->waits_outside = true;
}

/* A ring has timeouts that we cannot see. Containers deny it too, so programs know how to do without. */
static void on_io_uring_setup(struct thread *thread)
{
    thread_skip_call(thread, -ENOSYS);
}

static const struct rule rules[] = {
    {SYS_futex, {FUTEX_IS(FUTEX_WAIT)}, TIMESPEC_IN(3, .result = -ETIMEDOUT)},
    {SYS_futex,
     {FUTEX_IS(FUTEX_WAIT_BITSET)},
     TIMESPEC_IN(3, .result = -ETIMEDOUT, .is_absolute = waits_futex_clock)},
    {SYS_epoll_wait, MS_IN(3)},
    {SYS_epoll_pwait, MS_IN(3)},
    {SYS_epoll_pwait2, TIMESPEC_IN(3)},
    {SYS_poll, MS_IN(2)},
    {SYS_ppoll, TIMESPEC_IN(2, .left_arg = 2)},
    {SYS_select, .timeout = {.form = TIMEOUT_TIMEVAL, .arg = 4, .left_arg = 4}},
    {SYS_pselect6, TIMESPEC_IN(4, .left_arg = 4)},
    {SYS_nanosleep, TIMESPEC_IN(0, .left_arg = 1)},
    {SYS_clock_nanosleep, TIMESPEC_IN(2, .left_arg = 3, .is_absolute = waits_sleep_clock)},
    {SYS_rt_sigtimedwait, TIMESPEC_IN(2, .result = -EAGAIN)},
    {SYS_semtimedop, TIMESPEC_IN(3, .result = -EAGAIN)},
    {SYS_mq_timedsend, TIMESPEC_IN(4, .result = -ETIMEDOUT, .is_absolute = waits_calendar_clock)},
    {SYS_mq_timedreceive, TIMESPEC_IN(4, .result = -ETIMEDOUT, .is_absolute = waits_calendar_clock)},
    {SYS_restart_syscall, .handler = waits_on_restart},

    {SYS_clock_gettime, {{.kind = TEST_IS_NOT, .arg = 2, .value = CLOCKS_PASSWORD}}, clocks_on_clock_gettime},
    {SYS_gettimeofday, .handler = clocks_on_gettimeofday},
    {SYS_time, .handler = clocks_on_time},

    {SYS_alarm, .handler = timers_on_alarm},
    {SYS_setitimer, {IS(0, ITIMER_REAL)}, timers_on_setitimer},
    {SYS_getitimer, {IS(0, ITIMER_REAL)}, timers_on_getitimer},
    {SYS_timer_create, .handler = timers_on_timer_create},
    {SYS_timer_settime, .handler = timers_on_timer_settime},
    {SYS_timer_gettime, .handler = timers_on_timer_gettime},
    {SYS_timer_delete, .handler = timers_on_timer_delete},
    {SYS_timerfd_settime, .handler = timers_on_timerfd_settime},

    {SYS_connect, .handler = sockets_on_connect},
    {SYS_setsockopt, {IS(1, SOL_SOCKET), IS(2, SO_RCVTIMEO)}, sockets_on_setsockopt},
    {SYS_setsockopt, {IS(1, SOL_SOCKET), IS(2, SO_SNDTIMEO)}, sockets_on_setsockopt},

    {SYS_flock, .handler = on_file_lock},
    {SYS_fcntl, {IS(1, F_SETLKW)}, on_file_lock},
    {SYS_fcntl, {IS(1, F_OFD_SETLKW)}, on_file_lock},
    {SYS_io_uring_setup, .handler = on_io_uring_setup},
};

/* Stands for the distance to the next rule, until that is known. */
enum { NEXT_RULE = UINT8_MAX };

struct program {
    struct sock_filter code[16 * G_N_ELEMENTS(rules)];
    unsigned short length;
};

static void emit(struct program *program, uint16_t operation, uint32_t operand)
{
    program->code[program->length++] = (struct sock_filter)BPF_STMT(operation, operand);
}

static void emit_jump(struct program *program, uint16_t test, uint32_t operand, uint8_t if_so, uint8_t if_not)
{
    program->code[program->length++] = (struct sock_filter)BPF_JUMP(BPF_JMP | test, operand, if_so, if_not);
}

static void emit_load(struct program *program, size_t offset)
{
    emit(program, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset);
}

static size_t offset_of_arg(int index)
{
    return offsetof(struct seccomp_data, args) + (size_t)index * sizeof(uint64_t);
}

static void emit_test(struct program *program, const struct argument_test *test)
{
    bool equal = test->kind == TEST_IS;
    emit_load(program, offset_of_arg(test->arg));
    emit(program, BPF_ALU | BPF_AND, ~test->ignored_bits);
    emit_jump(program, BPF_JEQ, test->value, equal ? 0 : NEXT_RULE, equal ? NEXT_RULE : 0);
}

/* Milliseconds must be positive, and a pointer must have a half that is not zero. */
static void emit_has_timeout(struct program *program, const struct timeout *timeout)
{
    emit_load(program, offset_of_arg(timeout->arg));
    if (timeout->form == TIMEOUT_MS) {
        emit_jump(program, BPF_JGT, INT_MAX, NEXT_RULE, 0);
    } else {
        emit_jump(program, BPF_JEQ, 0, 0, 2);
        emit_load(program, offset_of_arg(timeout->arg) + sizeof(uint32_t));
    }
    emit_jump(program, BPF_JEQ, 0, NEXT_RULE, 0);
}

static void emit_rule(struct program *program, unsigned index)
{
    const struct rule *rule = &rules[index];
    unsigned start = program->length;
    emit_load(program, offsetof(struct seccomp_data, nr));
    emit_jump(program, BPF_JEQ, (uint32_t)rule->number, 0, NEXT_RULE);
    for (size_t i = 0; i < G_N_ELEMENTS(rule->tests) && rule->tests[i].kind != TEST_NONE; i++)
        emit_test(program, &rule->tests[i]);
    if (!rule->handler)
        emit_has_timeout(program, &rule->timeout);
    emit(program, BPF_RET, SECCOMP_RET_TRACE | index);
    for (unsigned at = start; at < program->length; at++) {
        struct sock_filter *step = &program->code[at];
        uint8_t distance = (uint8_t)(program->length - at - 1);
        step->jt = step->jt == NEXT_RULE ? distance : step->jt;
        step->jf = step->jf == NEXT_RULE ? distance : step->jf;
    }
}

bool calls_install_filter(void)
{
    struct program program = {0};
    emit_load(&program, offsetof(struct seccomp_data, arch));
    emit_jump(&program, BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0);
    emit(&program, BPF_RET, SECCOMP_RET_ALLOW);
    for (unsigned i = 0; i < G_N_ELEMENTS(rules); i++)
        emit_rule(&program, i);
    emit(&program, BPF_RET, SECCOMP_RET_ALLOW);
    /* The filter is no sandbox, so the program need not be slowed down against speculation. */
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &(struct sock_fprog){program.length, program.code}) == 0;
}

void calls_on_filtered(struct thread *thread, unsigned rule)
{
    /* The program may have a filter of its own. */
    if (rule >= G_N_ELEMENTS(rules) || rules[rule].number != thread->call.number)
        return;
    if (rules[rule].handler)
        rules[rule].handler(thread);
    else
        waits_begin(thread, &rules[rule].timeout);
}

enum call_effect calls_effect(const struct system_call *call)
{
    static const uint8_t effects[] = {
        [SYS_read] = CALL_READS,        [SYS_readv] = CALL_READS,    [SYS_recvfrom] = CALL_READS,
        [SYS_recvmsg] = CALL_READS,     [SYS_recvmmsg] = CALL_READS, [SYS_accept] = CALL_READS,
        [SYS_accept4] = CALL_READS,     [SYS_write] = CALL_WRITES,   [SYS_writev] = CALL_WRITES,
        [SYS_pwrite64] = CALL_WRITES,   [SYS_pwritev] = CALL_WRITES, [SYS_pwritev2] = CALL_WRITES,
        [SYS_sendto] = CALL_WRITES,     [SYS_sendmsg] = CALL_WRITES, [SYS_sendmmsg] = CALL_WRITES,
        [SYS_sendfile] = CALL_WRITES,   [SYS_rename] = CALL_RENAMES, [SYS_renameat] = CALL_RENAMES,
        [SYS_renameat2] = CALL_RENAMES,
    };
    return (size_t)call->number < G_N_ELEMENTS(effects) ? effects[call->number] : CALL_OTHER;
}
