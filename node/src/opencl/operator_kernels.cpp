#include "opencl/operators.hpp"
#include "opencl/relax_kernels.hpp"
#include "opencl/row_kernels.hpp"

namespace skerry::detail::opencl {
namespace {

class OpenClOperatorKernels final : public OperatorKernels {
 public:
  OpenClOperatorKernels(OpenClDevice& device, const LocalVertices& vertices)
      : device_(device), maps_(device), offers_(device, vertices), reductions_(device) {}

  void prepare(const MapCall& call, MapLoop /*loop*/) override { maps_.prepare(call); }
  void prepare(const AdvanceCall& call, AdvanceLoop /*loop*/) override { offers_.prepare(call); }
  void prepare(const ReduceCall& call, ReduceLoop /*loop*/) override { reductions_.prepare(call); }
  void prepare(const KeyCall& call, KeyLoop /*loop*/) override { rows_.prepare(call); }
  void prepare(const TriangleCall& call, NoLoop /*loop*/) override { rows_.prepare(call); }

  void run(const MapCall& call, MapLoop /*loop*/) override { maps_.run(call); }
  void run(const AdvanceCall& call, AdvanceLoop /*loop*/) override { offers_.run(call); }
  void run(const ReduceCall& call, ReduceLoop /*loop*/) override { reductions_.run(call); }
  void run(const KeyCall& call, KeyLoop /*loop*/) override { rows_.run(call); }
  void run(const TriangleCall& call, NoLoop /*loop*/) override { rows_.run(call); }

  void accept(const AdvanceCall& call, AdvanceLoop /*loop*/, const Arrivals& arrivals) override {
    offers_.accept(call, arrivals);
  }

  std::unique_ptr<RelaxKernels> relax_kernels(const RelaxSetup& setup) override {
    return make_relax_kernels(device_, setup);
  }

 private:
  OpenClDevice& device_;
  MapKernels maps_;
  OfferKernels offers_;
  ReduceKernels reductions_;
  RowKernels rows_{device_};
};

}  // namespace

std::unique_ptr<OperatorKernels> OpenClDevice::operator_kernels(const LocalVertices& vertices) {
  return std::make_unique<OpenClOperatorKernels>(*this, vertices);
}

}  // namespace skerry::detail::opencl
