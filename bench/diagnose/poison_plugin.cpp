// An Oclgrind plug-in that fills all new memory with the byte in SCANBENCH_POISON, where Oclgrind would leave
// zeros. A result that is right under several such bytes does not depend on what was never written.
#include <oclgrind/Context.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>

#include <cstdlib>
#include <cstring>

namespace
{

class poisoner : public oclgrind::Plugin
{
  public:
    poisoner(const oclgrind::Context *context, int byte) : Plugin(context), poison(byte)
    {
    }

    void memoryAllocated(const oclgrind::Memory *memory, size_t address, size_t bytes, cl_mem_flags /*flags*/,
                         const uint8_t *first_contents) override
    {
        if (!first_contents)
            std::memset(memory->getPointer(address), poison, bytes);
    }

  private:
    int poison;
};

std::map<oclgrind::Context *, poisoner> poisoners;

} // namespace

extern "C" void initializePlugins(oclgrind::Context *context)
{
    const char *byte = std::getenv("SCANBENCH_POISON");
    context->registerPlugin(
        &poisoners.try_emplace(context, context, byte ? std::atoi(byte) : 0).first->second);
}

extern "C" void releasePlugins(oclgrind::Context *context)
{
    context->unregisterPlugin(&poisoners.at(context));
    poisoners.erase(context);
}
