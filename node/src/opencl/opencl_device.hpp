#pragma once

#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "opencl/programs.hpp"
#include "opencl/staging.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
class LocalMatrix;
}

namespace skerry::detail::opencl {

class OpenClDevice;

/// A device is full.
struct NoRoom : Error {
  explicit NoRoom(const std::string& message) : Error(Fault::resources, message) {}
};

/// A buffer that is the host's memory itself where that is unified, and a copy elsewhere.
class Memory : public DeviceMemory {
 public:
  Memory(OpenClDevice& device, void* host, std::size_t bytes, cl_mem_flags kernel_access);
  /// The same buffer again.
  explicit Memory(std::shared_ptr<Memory> original);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() override;

  void lend(Extent bytes, Access access) override;
  void take_back(Extent bytes, Access access) override;

  /// These let the device, and the host, have the first bytes that the other has written.
  void send(std::size_t bytes);
  void bring(std::size_t bytes);

  const void* host() const { return host_; }
  std::size_t size() const { return size_; }
  const cl::Buffer& buffer() const { return buffer_; }
  /// The same, for an Array that a kernel is about to use.
  virtual const cl::Buffer& buffer_for_kernel() { return buffer_; }

 private:
  OpenClDevice& device_;
  std::byte* host_;
  std::size_t size_;
  cl::Buffer buffer_;
  bool can_serve_again_ = false;
  std::shared_ptr<Memory> original_;
};

/// An array that stays on the device.
using Resident = std::unique_ptr<Memory>;

/// A scalar argument of a kernel.
struct Value {
  Type type;
  Scalar scalar;
};

struct Kernel {
  const char* name;
  cl::Kernel handle;
  std::size_t group_size;
};

/// Whether kernels may use NVIDIA's assembly language. They know the generation of such a
/// device as PTX, which is 0 on any other.
inline bool speaks_ptx(const DeviceInfo& device) {
  return device.platform.starts_with("NVIDIA");
}

/// The version of OpenCL C, if any, in which a device has atomics and fences of device scope.
std::optional<std::string> language_with_device_scope(const cl::Device& device,
                                                      const DeviceInfo& info);

class OpenClDevice final : public Device {
 public:
  /// The host copies with so many `threads`.
  OpenClDevice(cl::Device device, DeviceInfo info, int threads);
  ~OpenClDevice() override;

  const DeviceInfo& info() const override { return info_; }
  std::size_t bytes_copied() const override { return bytes_copied_; }
  std::unique_ptr<DeviceMemory> attach(void* host, std::size_t bytes) override;
  void drain() override;
  void wait() override;
  bool attempt(FunctionRef<void()> work) override;
  std::unique_ptr<TupleKernels> tuple_kernels(const Buffer<Tuple>& tuples) override;
  std::shared_ptr<void> generate(const KroneckerRule& rule, Buffer<Tuple>& tuples,
                                 Buffer<double>* weights) override;
  std::unique_ptr<BfsKernels> bfs_kernels(const BfsGraph& graph, BfsState& state) override;
  std::unique_ptr<ProbeKernels> probe_kernels(Array<std::uint32_t>& zeros) override;
  VectorKernels& vector_kernels() override;
  MatrixKernels& matrix_kernels() override;
  WholeKernels* whole_kernels() override;
  std::unique_ptr<CombinationKernels> combination_kernels(const SemiringCode& code) override;
  std::unique_ptr<LocalProduct> product(const Submatrix& matrix,
                                        const ProductSetup& setup) override;
  std::unique_ptr<SparseKernels> sparse_kernels(const TwoWayPanels& matrix,
                                                const SemiringCode& code,
                                                std::size_t longest) override;
  std::unique_ptr<TransposeKernels> transpose_kernels(const Panel& panel, Type type,
                                                      TransposeVariant variant) override;
  std::unique_ptr<SpgemmKernels> spgemm_kernels(const SpgemmSetup& setup) override;
  std::unique_ptr<SolveKernels> solve_kernels(TriangularRows& system,
                                              const SolveSetup& setup) override;
  void fill_chain_table(std::span<const Index> dimensions, ChainTable& table) override;
  std::unique_ptr<OperatorKernels> operator_kernels(const LocalVertices& vertices) override;
  std::unique_ptr<GreedyKernels> greedy_kernels(const GreedySetup& setup) override;
  std::unique_ptr<TileKernels> tile_kernels(const TileSetup& setup) override;
  std::unique_ptr<BatchKernels> batch_kernels(const BatchSetup& setup) override;

  /// `host` must outlive the result, and not change.
  template <class T>
  Resident upload(const Buffer<T>& host) {
    return upload(host.data(), host.size() * sizeof(T));
  }
  /// `host` must be the start of a Buffer.
  Resident upload(const void* host, std::size_t bytes);
  /// For kernels to fill. `host` must outlive the result, and has their work after `bring`.
  template <class T>
  Resident result_in(Buffer<T>& host) {
    return std::make_unique<Memory>(*this, host.data(), host.size() * sizeof(T), CL_MEM_READ_WRITE);
  }
  /// Spares `upload` a copy of what has been brought to the host, for as long as the result lives
  /// and nothing else needs the room.
  std::shared_ptr<void> keep(Resident brought);
  void copy(DeviceMemory& from, Extent bytes, DeviceMemory& to, std::size_t offset = 0);
  /// An array that only kernels use.
  Resident allocate(std::size_t bytes);

  /// Starts the kernels that are queued, without waiting for them.
  void flush();
  bool failed() const override { return failure_ != CL_SUCCESS; }

  /// The blocks that have a copy here, with its bytes. One that no kernel is using gives way.
  std::map<const LocalMatrix*, std::size_t>& blocks() { return blocks_; }

  /// With those that are only kept, and give way.
  std::size_t bytes_free() const;
  int threads() const { return threads_; }

  /// The work-group size that suits the device, a power of two. Kernels know it as GROUP.
  std::size_t group_size() const { return group_size_; }
  /// The same, unless the tuning names one.
  std::size_t group_size(const Tuning& tuning) const {
    return tuning.group_size ? to_size(*tuning.group_size) : group_size_;
  }
  /// Bytes for one work-group.
  std::size_t local_memory() const { return device_.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(); }
  /// About how many such groups the device runs at once.
  std::size_t resident_groups() const;

  /// Compiles embedded files as one program, once for each set of options.
  cl::Program build(std::initializer_list<std::string_view> files, const std::string& options);
  /// The same after some `definitions`, for groups of any size.
  cl::Program build(const std::string& definitions, std::initializer_list<std::string_view> files,
                    const std::string& options, std::size_t group_size);
  /// The options of a program whose groups wait for each other, which needs `device_scope`, or of
  /// its twin that has a launch for each step.
  std::string waiting_options(bool waits) const;
  /// A kernel for groups of the size that it requires, or else of `group_size()`.
  Kernel kernel(const cl::Program& program, const char* name) const;
  /// A kernel that runs as one group, as large as is useful.
  Kernel single_group_kernel(const cl::Program& program, const char* name) const;

  /// Queues a kernel over `groups` work-groups, and at least one. Arguments are Arrays, Residents,
  /// 32- or 64-bit numbers, Values, and tuples, variants or vectors of those. A null one is a null
  /// pointer.
  template <class... Arguments>
  void launch(Kernel& kernel, std::size_t groups, const Arguments&... arguments) {
    cl_uint next = 0;
    (pass(kernel, next, arguments), ...);
    enqueue(kernel, groups);
  }

 private:
  friend class Memory;

  template <class T>
  void pass(Kernel& kernel, cl_uint& next, const T& number) {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) >= 4);
    note(kernel.handle.setArg(next++, number), kernel.name);
  }
  template <class T>
  void pass(Kernel& kernel, cl_uint& next, const Array<T>& array) {
    note(kernel.handle.setArg(next++, static_cast<Memory*>(array.memory())->buffer_for_kernel()),
         kernel.name);
  }
  void pass(Kernel& kernel, cl_uint& next, const Resident& resident) {
    pass(kernel, next, static_cast<const Memory*>(resident.get()));
  }
  void pass(Kernel& kernel, cl_uint& next, const std::shared_ptr<Memory>& shared) {
    pass(kernel, next, shared.get());
  }
  void pass(Kernel& kernel, cl_uint& next, Memory* memory) {
    pass(kernel, next, static_cast<const Memory*>(memory));
  }
  void pass(Kernel& kernel, cl_uint& next, const Memory* memory) {
    note(memory != nullptr ? kernel.handle.setArg(next++, memory->buffer())
                           : kernel.handle.setArg(next++, sizeof(cl_mem), nullptr),
         kernel.name);
  }
  template <class T>
  void pass(Kernel& kernel, cl_uint& next, const Array<T>* array) {
    if (array != nullptr) return pass(kernel, next, *array);
    pass(kernel, next, static_cast<const Memory*>(nullptr));
  }
  void pass(Kernel& kernel, cl_uint& next, const Value& value) {
    note(kernel.handle.setArg(next++, bytes_of(value.type), value.scalar.bytes.data()),
         kernel.name);
  }
  template <class T>
  void pass(Kernel& kernel, cl_uint& next, const std::vector<T>& parts) {
    for (const T& part : parts) pass(kernel, next, part);
  }
  template <class... Kinds>
  void pass(Kernel& kernel, cl_uint& next, const std::variant<Kinds...>& either) {
    std::visit([&](const auto& one) { pass(kernel, next, one); }, either);
  }
  template <class... Parts>
  void pass(Kernel& kernel, cl_uint& next, const std::tuple<Parts...>& parts) {
    std::apply([&](const auto&... part) { (pass(kernel, next, part), ...); }, parts);
  }

  /// Frees what is only kept, until so many more bytes fit.
  void make_room(std::size_t bytes);
  void drop_spares();
  cl::Program compile(const std::string& definitions, std::initializer_list<std::string_view> files,
                      const std::string& options, std::size_t group_size);
  void enqueue(const Kernel& kernel, std::size_t groups);
  /// Remembers the first failure, for `wait` to throw.
  void note(cl_int status, const char* action);
  void require(cl_int status, const char* action) const;

  cl::Device device_;
  DeviceInfo info_;
  int threads_;
  std::shared_ptr<Programs> programs_;
  cl::CommandQueue queue_;
  std::optional<Staging> staging_;                              // Unless memory is unified.
  using Kept = std::map<const void*, std::shared_ptr<Memory>>;  // By their places on the host.
  std::shared_ptr<Kept> kept_ = std::make_shared<Kept>();
  std::map<const LocalMatrix*, std::size_t> blocks_;
  // Freed buffers by size, since a card's driver takes longer to give one than a kernel to fill it.
  std::multimap<std::size_t, cl::Buffer> spares_;
  std::size_t spare_bytes_ = 0;
  // So that an operation can ask for its kernels each time.
  std::map<std::string, cl::Program> built_;
  mutable std::map<std::pair<cl_program, std::string>, Kernel> kernels_;
  std::size_t group_size_;
  std::size_t bytes_allocated_ = 0;
  std::size_t bytes_copied_ = 0;
  cl_int failure_ = CL_SUCCESS;
  const char* failed_action_ = "";
  std::unique_ptr<VectorKernels> vector_kernels_;
  std::unique_ptr<MatrixKernels> matrix_kernels_;
  std::unique_ptr<WholeKernels> whole_kernels_;
};

/// A copy of some items on the device, with the memory that it may be using in place.
template <class T>
struct ResidentList {
  ResidentList(OpenClDevice& device, std::span<const T> items)
      : host(items), memory(device.upload(host)) {}

  Buffer<T> host;
  Resident memory;
};

inline cl_uint to_uint(std::size_t number) {
  return static_cast<cl_uint>(number);
}

/// Queues a kernel with a work-item for each of `count` items, unless there are none.
template <class... Arguments>
void launch_over(OpenClDevice& device, Kernel& kernel, std::size_t count,
                 const Arguments&... arguments) {
  if (count > 0) device.launch(kernel, divide_up(count, kernel.group_size), arguments...);
}

}  // namespace skerry::detail::opencl
