#include "worker/engine/plugin.h"

#include <dlfcn.h>

#include "common/text.h"

namespace millrace {
namespace {

using mr::abi::Declaration;

struct Description {
  pb::JobInfo info;
  absl::Status status;
};

pb::JobInfo::Param::Type TypeOf(Declaration::Kind kind) {
  if (kind == Declaration::kInteger) return pb::JobInfo::Param::INTEGER;
  if (kind == Declaration::kReal) return pb::JobInfo::Param::REAL;
  if (kind == Declaration::kFlag) return pb::JobInfo::Param::FLAG;
  return pb::JobInfo::Param::TEXT;
}

template <class Member>
Member& Name(Member* member, const Declaration& declaration) {
  member->set_name(Printable(declaration.name));
  member->set_help(Printable(declaration.help));
  return *member;
}

void AddDeclaration(void* self, const Declaration* declaration) {
  auto& [info, status] = *static_cast<Description*>(self);
  switch (declaration->kind) {
    case Declaration::kError:
      status =
          Invalid("the constructor of {} failed: {}", info.name(), Printable(declaration->help));
      return;
    case Declaration::kHook:
      info.add_hooks(std::string(declaration->name));
      return;
    case Declaration::kSideFile:
      Name(info.add_side_files(), *declaration);
      return;
    case Declaration::kInputTag:
      Name(info.add_input_tags(), *declaration);
      return;
    default:
      // Two members may read one parameter, as two tables do their date format.
      for (const pb::JobInfo::Param& known : info.params()) {
        if (known.name() == std::string_view(declaration->name)) return;
      }
      pb::JobInfo::Param& param = Name(info.add_params(), *declaration);
      param.set_type(TypeOf(declaration->kind));
      param.set_required(declaration->required);
      param.set_default_value(std::string(declaration->default_value));
  }
}

}  // namespace

Plugin::Plugin(void* library) : library_(library, dlclose) {}

absl::StatusOr<Plugin> Plugin::Load(const std::string& path) {
  Plugin plugin(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
  if (plugin.library_ == nullptr) return Unavailable("cannot load the job: {}", dlerror());
  void* const entry = dlsym(plugin.library_.get(), mr::abi::kEntryPoint);
  if (entry == nullptr) return Invalid("{} holds no job: its source needs an MR_JOB line", path);
  plugin.abi_ = reinterpret_cast<const mr::abi::Plugin* (*)()>(entry)();
  if (plugin.abi_->version != mr::abi::kVersion) {
    return Invalid(
        "{} was built for plugin ABI {}, but this Millrace has ABI {}: compile it again with this "
        "version's headers",
        path, plugin.abi_->version, mr::abi::kVersion);
  }
  return plugin;
}

bool Plugin::IsLoaded(const std::string& path) {
  return Plugin(dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD)).library_ != nullptr;
}

absl::StatusOr<pb::JobInfo> Plugin::Describe() const {
  Description description;
  pb::JobInfo& info = description.info;
  info.set_name(Printable(abi_->name));
  info.set_help(Printable(abi_->help));
  info.set_map_only(abi_->map_only);
  info.set_total_order(abi_->total_order);
  info.set_reducers(abi_->reducers);
  info.set_record_size(abi_->record_size);
  info.set_open_side_files(abi_->open_side_files);
  const mr::abi::Declarations declarations{&description, AddDeclaration};
  abi_->describe(&declarations);
  RETURN_IF_ERROR(description.status);
  return std::move(info);
}

}  // namespace millrace
