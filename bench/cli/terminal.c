// The user's terminal: messages, the progress line and Ctrl-C.
#include "cli.h"

#include "base/base.h"
#include <errno.h>
#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

void append_lines(text_t *text, const char *lines, const char *indent)
{
    text_t line = {0};
    for (const char *before = ""; *lines; before = indent) {
        size_t length = strcspn(lines, "\n"), blanks = strspn(lines, " ");
        text_clear(&line);
        text_append(&line, lines + blanks, length - blanks);
        text_printf(text, "%s%*s", before, (int)blanks, "");
        text_append_printable(text, text_chars(&line));
        text_printf(text, "\n");
        lines += length + (lines[length] == '\n');
    }
    text_free(&line);
}

void tell(const char *message)
{
    text_t printable = {0};
    append_lines(&printable, message, "  ");
    if (printable.length)
        fprintf(stderr, "bench-run: %s", printable.chars);
    text_free(&printable);
}

status_t print_text(text_t *text, fault_t *fault)
{
    bool written = fputs(text_chars(text), stdout) >= 0 && fflush(stdout) == 0;
    text_free(text);
    return written ? STATUS_OK
                   : FAIL(fault, STATUS_USAGE, "cannot write to standard output: %s", strerror(errno));
}

static int terminal_width(void)
{
    struct winsize size = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

// The first batches are mostly compiling, which would make the rest look far longer than it is. So the
// estimate leans on the latest batches.
static void estimate_time_left(progress_t *progress, double done, double now)
{
    double at_this_pace = (now - progress->updated) / (done - progress->done) * (1 - done);
    double as_before = progress->seconds_left * (1 - done) / (1 - progress->done);
    progress->seconds_left = progress->done == 0 ? at_this_pace : (at_this_pace + as_before) / 2;
    progress->done = done;
    progress->updated = now;
}

void progress_show(progress_t *progress, double done, const device_facts_t *device, const batch_t *batch)
{
    double now = seconds_now();
    if (progress->started == 0)
        progress->started = progress->updated = now;
    if (done > progress->done)
        estimate_time_left(progress, done, now);

    char left[40] = "estimating the time left", line[200];
    unsigned seconds = (unsigned)fmin(1e6, fmax(1, progress->seconds_left - (now - progress->updated)));
    if (progress->done > 0)
        snprintf(left, sizeof left, "about %u:%02u left", seconds / 60, seconds % 60);
    snprintf(line, sizeof line, "%3.0f%%  %s  %s:%u  n=%s %s %s", 100 * done, left,
             backends[device->backend]->name, device->index, format_size(batch->problem.n).chars,
             batch->problem.in->name, batch->problem.op->name);
    fprintf(stderr, "\r%.*s\033[K", terminal_width() - 1, line);
    progress->showing = true;
}

void progress_hide(progress_t *progress)
{
    if (progress->showing)
        fputs("\r\033[K", stderr);
    progress->showing = false;
}

static volatile sig_atomic_t interrupted;

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = 1;
}

const volatile sig_atomic_t *catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = on_interrupt};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return &interrupted;
}
