// An Oclgrind plug-in that counts what a GPU's memory system would make of a kernel's accesses, and
// the line that most of each count comes from. The suite's own kernels around a user's are left out.
//
// Oclgrind runs one work-item at a time, up to each barrier. The k-th time that each work-item of a warp runs
// one instruction between two barriers is taken to be one request of that warp.
//   Local memory has 4-byte banks. A request is served in phases of as many work-items as the banks can feed.
//   A phase takes a pass for each distinct word in its busiest bank, and each pass but the first is a
//   conflict. Global memory moves in 32-byte transactions.
#include "simulated.h"

#include <oclgrind/Context.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

// LLVM's C interface, which needs none of its headers. These are null where Oclgrind hides its LLVM.
extern "C" {
__attribute__((weak)) unsigned LLVMGetDebugLocLine(const void *value);
__attribute__((weak)) const char *LLVMGetDebugLocFilename(const void *value, unsigned *length);
__attribute__((weak)) int LLVMGetInstructionOpcode(const void *instruction);
__attribute__((weak)) const void *LLVMGetInstructionParent(const void *instruction);
__attribute__((weak)) const void *LLVMGetBasicBlockParent(const void *block);
__attribute__((weak)) const void *LLVMGetCalledValue(const void *call);
__attribute__((weak)) const char *LLVMGetValueName2(const void *value, size_t *length);
}

namespace
{

using oclgrind::Memory;
using oclgrind::WorkItem;

constexpr size_t bank_bytes = 4, transaction_bytes = 32;

struct access_t {
    size_t lane, address, bytes;
};

using request_t = std::vector<access_t>;

// Those of one warp at one instruction.
struct site_requests_t {
    std::vector<size_t> visits; // by lane
    std::vector<request_t> requests;
};

// What one instruction did in a launch.
struct site_counts_t {
    std::array<double, SIMULATED_COUNT> counts{};
    int weight = -1;
};

std::string name_of(const void *value)
{
    size_t length = 0;
    const char *chars = LLVMGetValueName2(value, &length);
    return {chars, length};
}

// About how many of a GPU's instructions stand for this one.
int weigh(const void *instruction)
{
    enum {
        BRANCH = 2,
        FIRST_DIVISION = 14,
        LAST_DIVISION = 19,
        FIRST_CAST = 29,
        LAST_CAST = 41,
        PHI = 44,
        CALL = 45
    };
    int opcode = LLVMGetInstructionOpcode ? LLVMGetInstructionOpcode(instruction) : 0;
    if (opcode == BRANCH || opcode == PHI || (opcode >= FIRST_CAST && opcode <= LAST_CAST))
        return 0;
    if (opcode != CALL)
        return opcode >= FIRST_DIVISION && opcode <= LAST_DIVISION ? 8 : 1;
    std::string name = name_of(LLVMGetCalledValue(instruction));
    for (const char *slow : {"exp", "log", "pow", "sin", "cos", "tan", "sqrt"})
        if (name.find(slow) != std::string::npos)
            return 12;
    return name.rfind("llvm.dbg", 0) == 0 ? 0 : 1;
}

// As "mine.cl:12"; empty if that is unknown, or in what the suite puts before a user's text.
std::string place_of(const void *instruction)
{
    unsigned length = 0, line = instruction && LLVMGetDebugLocLine ? LLVMGetDebugLocLine(instruction) : 0;
    const char *chars = line ? LLVMGetDebugLocFilename(instruction, &length) : "";
    std::string file(chars, length);
    return line == 0 || file.rfind("kernels/user/", 0) == 0 ? "" : file + ":" + std::to_string(line);
}

double ratio(size_t part, size_t whole)
{
    return static_cast<double>(part) / static_cast<double>(whole);
}

void add_units(const access_t &access, size_t unit_bytes, std::set<size_t> &units)
{
    for (size_t unit = access.address / unit_bytes; unit * unit_bytes < access.address + access.bytes; unit++)
        units.insert(unit);
}

class access_counter : public oclgrind::Plugin
{
  public:
    access_counter(const oclgrind::Context *context, size_t bank_count, size_t warp_width)
        : Plugin(context), banks(bank_count), warp(warp_width)
    {
    }

    bool isThreadSafe() const override
    {
        return false;
    }

    using Plugin::memoryLoad;
    using Plugin::memoryStore;

    void memoryLoad(const Memory *memory, const WorkItem *item, size_t address, size_t bytes) override
    {
        note(memory, item, LOAD, address, bytes);
    }

    void memoryStore(const Memory *memory, const WorkItem *item, size_t address, size_t bytes,
                     const uint8_t *) override
    {
        note(memory, item, STORE, address, bytes);
    }

    void memoryAtomicLoad(const Memory *memory, const WorkItem *item, oclgrind::AtomicOp, size_t address,
                          size_t bytes) override
    {
        note(memory, item, ATOMIC, address, bytes);
        if (memory->getAddressSpace() == oclgrind::AddrSpaceGlobal) {
            count(item->getCurrentInstruction(), SIMULATED_ATOMICS, 1);
            count(item->getCurrentInstruction(), SIMULATED_HOTTEST_ATOMIC, ++atomics_at[address]);
        }
    }

    void memoryAllocated(const Memory *memory, size_t, size_t bytes, cl_mem_flags, const uint8_t *) override
    {
        local_bytes += memory->getAddressSpace() == oclgrind::AddrSpaceLocal ? bytes : 0;
    }

    void instructionExecuted(const WorkItem *item, const llvm::Instruction *instruction,
                             const oclgrind::TypedValue &) override
    {
        first_instruction = first_instruction ? first_instruction : instruction;
        site_counts_t &site = sites[instruction];
        site.weight = site.weight < 0 ? weigh(instruction) : site.weight;
        site.counts[SIMULATED_INSTRUCTIONS] += site.weight;
        work[rank_of(item)] += site.weight;
        if (item->getState() == WorkItem::BARRIER && rank_of(item) % warp == 0)
            site.counts[SIMULATED_BARRIERS]++;
    }

    void workGroupBarrier(const oclgrind::WorkGroup *, uint32_t) override
    {
        serve_requests();
    }
    void workGroupComplete(const oclgrind::WorkGroup *) override
    {
        serve_requests();
        count(nullptr, SIMULATED_LOCAL_BYTES, std::exchange(local_bytes, 0));
    }

    void kernelBegin(const oclgrind::KernelInvocation *launch) override
    {
        size = launch->getLocalSize();
        work.assign(size.x * size.y * size.z, 0);
        sites.clear();
        atomics_at.clear();
        loaded.clear();
        first_instruction = nullptr;
    }

    void kernelEnd(const oclgrind::KernelInvocation *) override
    {
        if (!first_instruction || !LLVMGetInstructionParent ||
            name_of(LLVMGetBasicBlockParent(LLVMGetInstructionParent(first_instruction)))
                    .rfind("scanbench_", 0) != 0)
            for (int id = 0; id < SIMULATED_COUNT; id++)
                print(static_cast<simulated_id_t>(id));
    }

  private:
    enum kind_t { LOAD, STORE, ATOMIC, LOCAL_LOAD, LOCAL_STORE };
    using site_t = std::pair<const void *, kind_t>;

    static void gather(double &total, simulated_id_t id, double value)
    {
        total = id < SIMULATED_WORST_CONFLICT ? total + value : std::max(total, value);
    }

    template <typename number_t> void count(const void *instruction, simulated_id_t id, number_t value)
    {
        gather(sites[instruction].counts[id], id, static_cast<double>(value));
    }

    // The count's number, its total, and the most that one line has, with that line.
    void print(simulated_id_t id) const
    {
        double total = 0;
        std::map<std::string, double> lines;
        for (const auto &[instruction, site] : sites) {
            gather(total, id, site.counts[id]);
            if (site.counts[id] > 0)
                gather(lines[place_of(instruction)], id, site.counts[id]);
        }
        lines[""] = 0;
        auto most = std::max_element(lines.begin(), lines.end(),
                                     [](auto &a, auto &b) { return a.second < b.second; });
        std::fprintf(stderr, "scanbench-accesses: %d %.0f %.0f %s\n", id, total, most->second,
                     most->first.c_str());
    }

    size_t rank_of(const WorkItem *item) const
    {
        oclgrind::Size3 id = item->getLocalID();
        return id.x + size.x * (id.y + size.y * id.z);
    }

    void note(const Memory *memory, const WorkItem *item, kind_t kind, size_t address, size_t bytes)
    {
        if (memory->getAddressSpace() == oclgrind::AddrSpaceLocal)
            kind = kind == LOAD ? LOCAL_LOAD : LOCAL_STORE;
        else if (memory->getAddressSpace() != oclgrind::AddrSpaceGlobal)
            return;
        size_t rank = rank_of(item);
        site_requests_t &site = requests[{{item->getCurrentInstruction(), kind}, rank / warp}];
        site.visits.resize(warp);
        size_t visit = site.visits[rank % warp]++;
        site.requests.resize(std::max(site.requests.size(), visit + 1));
        site.requests[visit].push_back({rank % warp, address, bytes});
    }

    void serve_local(const void *instruction, const request_t &request)
    {
        size_t lanes_a_phase =
            std::max<size_t>(1, banks * bank_bytes / std::max(bank_bytes, request[0].bytes));
        std::map<size_t, std::set<size_t>> words_of_phase;
        for (const access_t &access : request)
            add_units(access, bank_bytes, words_of_phase[access.lane / lanes_a_phase]);
        count(instruction, SIMULATED_LOCAL_REQUESTS, 1);
        for (const auto &[phase, words] : words_of_phase) {
            std::vector<size_t> words_in_bank(banks);
            size_t passes = 0;
            for (size_t word : words) // the bits above an array's offset say which array it is
                passes = std::max(passes, ++words_in_bank[static_cast<uint32_t>(word) % banks]);
            count(instruction, SIMULATED_LOCAL_PASSES, passes);
            count(instruction, SIMULATED_BANK_CONFLICTS, passes - 1);
            count(instruction, SIMULATED_WORST_CONFLICT, passes);
        }
    }

    // `busy_warps` is the share of the group's warps that work beside this one.
    void serve_global(site_t site, const request_t &request, double busy_warps)
    {
        std::set<size_t> transactions, addresses;
        for (const access_t &access : request) {
            add_units(access, transaction_bytes, transactions);
            addresses.insert(access.address);
        }
        size_t least = (addresses.size() * request[0].bytes + transaction_bytes - 1) / transaction_bytes;
        auto [instruction, kind] = site;
        count(instruction, SIMULATED_TRANSACTIONS, transactions.size());
        count(instruction, SIMULATED_LEAST_TRANSACTIONS, least);
        if (kind == ATOMIC)
            return;
        double fresh = 0, lanes = ratio(request.size(), warp);
        for (size_t address : addresses)
            fresh += kind == STORE || loaded.insert(address).second ? ratio(1, addresses.size()) : 0;
        count(instruction, kind == LOAD ? SIMULATED_LOADS : SIMULATED_STORES, 1);
        count(instruction, SIMULATED_REPEATED_LOADS, std::max(0.0, 1 - fresh));
        count(instruction, SIMULATED_SPARE_TRANSACTIONS,
              fresh * static_cast<double>(transactions.size() - std::min(least, transactions.size())));
        count(instruction, SIMULATED_NARROW_REQUESTS,
              fresh * lanes * (1 - std::min(1.0, ratio(request[0].bytes, 4))));
        count(instruction, SIMULATED_IDLE_REQUESTS, fresh * ((1 - lanes) + (1 - busy_warps)));
    }

    void serve_requests()
    {
        size_t busiest = *std::max_element(work.begin(), work.end()), of_warps = 0, warps = 0;
        for (size_t first = 0; first < work.size(); first += warp, warps++)
            of_warps += *std::max_element(&work[first], work.data() + std::min(first + warp, work.size()));
        count(nullptr, SIMULATED_SLOTS, busiest * work.size());
        for (const auto &[key, site] : requests) {
            for (const request_t &request : site.requests) {
                if (key.first.second >= LOCAL_LOAD)
                    serve_local(key.first.first, request);
                else
                    serve_global(key.first, request, busiest > 0 ? ratio(of_warps, busiest * warps) : 1);
            }
        }
        requests.clear();
        std::fill(work.begin(), work.end(), 0);
    }

    size_t banks, warp;
    oclgrind::Size3 size;
    size_t local_bytes = 0;
    const void *first_instruction = nullptr;
    std::unordered_map<const void *, site_counts_t> sites;
    std::map<size_t, size_t> atomics_at;
    std::unordered_set<size_t> loaded;
    // Since the last barrier:
    std::vector<size_t> work;                                      // each work-item's instructions
    std::map<std::pair<site_t, size_t>, site_requests_t> requests; // by warp
};

std::map<oclgrind::Context *, access_counter> counters;

} // namespace

extern "C" void initializePlugins(oclgrind::Context *context)
{
    const char *model = std::getenv("SCANBENCH_BANKS_AND_WARP");
    char *rest = nullptr;
    size_t banks = std::strtoul(model ? model : "32 32", &rest, 10), warp = std::strtoul(rest, nullptr, 10);
    if (banks > 0 && warp > 0)
        context->registerPlugin(&counters.try_emplace(context, context, banks, warp).first->second);
}

extern "C" void releasePlugins(oclgrind::Context *context)
{
    auto found = counters.find(context);
    if (found != counters.end()) {
        context->unregisterPlugin(&found->second);
        counters.erase(found);
    }
}
