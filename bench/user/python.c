#include "python.h"

#include "installation.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static python_t python;
static command_line_t arguments;

void note_how_started(int argc, char **argv, python_t host, const char *program)
{
    python = host;
    own_program_path = program;
    program_invocation_name = argv[0];
    for (int i = 0; i < argc; i++)
        add_argument(&arguments, "%s", argv[i]);
}

static void start_line(command_line_t *line, const char *code)
{
    const char *chosen = getenv("SCANBENCH_PYTHON");
    add_argument(line, "%s", chosen && *chosen ? chosen : "python3");
    add_argument(line, "-uc");
    add_argument(line, "import sys; del sys.path[sys.path[0] != '':1]; %s", code); // not the current folder
}

// An exec cannot be undone, so the interpreter is tried first.
static status_t try_interpreter(const char *packages, fault_t *fault)
{
    command_line_t line = {0};
    text_t log = {0};
    start_line(&line,
               "sys.version_info >= (3, 9) or sys.exit('it is older than 3.9')\n"
               "import ctypes, importlib.util as util; names = sys.argv[1].split()\n"
               "not names or any(map(util.find_spec, names)) or sys.exit('it has no ' + ', '.join(names))\n"
               "print('is usable')");
    add_argument(&line, "%s", packages);
    status_t status = run_command(&line, ".", &log, fault);
    if (status == STATUS_OK && !strstr(text_chars(&log), "is usable"))
        status = FAIL(fault, STATUS_FAILED, "it is no Python");
    if (status != STATUS_OK)
        status = FAIL(fault, STATUS_UNAVAILABLE, "%s, which SCANBENCH_PYTHON chooses, cannot be used: %s",
                      line.words[0], trim(fault->message));
    text_free(&log);
    command_line_free(&line);
    return status;
}

// Oclgrind preloads its OpenCL, and device/opencl_interposed.c must stay ahead of that. The list cannot hold
// every path.
static void precede_oclgrind(const char *library)
{
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && strstr(preloaded, "oclgrind"))
        setenv("LD_PRELOAD", intern("/proc/%d/fd/%d:%s", (int)getpid(), open(library, O_RDONLY), preloaded),
               true);
}

status_t enter_python(const char *packages, fault_t *fault)
{
    static const char part[] = "scanbench_python/bench-run.so";
    char self[PATH_MAX], library[PATH_MAX];
    if (python)
        return STATUS_OK;
    if (arguments.count == 0 || !find_own_part(part, library))
        return FAIL(fault, STATUS_UNAVAILABLE, "this bench-run lacks its part %s; build or install it again",
                    part);
    TRY(try_interpreter(packages, fault));
    find_own_program(self);
    precede_oclgrind(library);
    command_line_t line = {0};
    start_line(&line, "sys.path.insert(0, sys.argv.pop(1)); from scanbench_python.host import main\n"
                      "del sys.path[0]; main()");
    add_argument(&line, "%.*s", (int)(strlen(library) - strlen(part)), library);
    add_argument(&line, "%s", self);
    add_arguments(&line, &arguments);
    execvp(line.words[0], line.words);
    fault_describe(fault, "%s cannot be run: %s", line.words[0], strerror(errno));
    command_line_free(&line);
    return STATUS_UNAVAILABLE;
}

status_t ask_python(const char *verb, size_t case_number, command_line_t *words, fault_t *reply)
{
    reply->message[0] = '\0';
    status_t status = python
                          ? python(verb, case_number, words ? words->words : NULL, reply)
                          : FAIL(reply, STATUS_LIMIT, "it needs Python, which this command does not start");
    if (words)
        command_line_free(words);
    return status;
}
