#pragma once

#include "model/graph_shape.hpp"
#include "model/kernel_model.hpp"

namespace skerry::autotune {

/// One rank's block of a matrix, under a plan.
struct BlockShare {
  int ranks;
  double entries;
  double rows;  ///< Those that have entries, and likewise the columns.
  double columns;
  double piece;
  double expanded;  ///< The entries of x that come from other ranks.
  double folded;    ///< The entries of y that go to other ranks.
  double expand_partners;
  double fold_partners;
  double scattered;    ///< The share of the entries whose column is far from their neighbours'.
  double hot_columns;  ///< Those that most of them name.
};

/// What the models of the matrix operations and the graph analytics share.
class MatrixModel : public KernelModel {
 public:
  MatrixModel(const Features& features, const Workload& workload)
      : shape_(features), workload_(workload) {}

  std::vector<Order> orders() const override;
  bool runs_on(const DeviceInfo& device) const override;
  bool is_addressable(const Plan& plan) const override;

 protected:
  const Features& features() const { return shape_.features(); }
  BlockShare share_under(const Plan& plan) const;
  double depth() const { return shape_.depth(); }

  /// With the memory, and the time to build and to upload, of so many `copies` of the block.
  Prediction start(const Plan& plan, const Hardware& hardware, double copies) const;

  GraphShape shape_;
  Workload workload_;
};

class ProductModel final : public MatrixModel {
 public:
  using MatrixModel::MatrixModel;

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  std::optional<std::string> scheduled_variant() const override { return "csr"; }
  bool may_gain_by_schedule(const Plan& plan) const override;
  Prediction predict(const Plan& plan, const Hardware& hardware) const override;
};

class SparseProductModel final : public MatrixModel {
 public:
  using MatrixModel::MatrixModel;

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  Prediction predict(const Plan& plan, const Hardware& hardware) const override;
};

class TransposeModel final : public MatrixModel {
 public:
  using MatrixModel::MatrixModel;

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  Prediction predict(const Plan& plan, const Hardware& hardware) const override;
};

class SolveModel final : public MatrixModel {
 public:
  using MatrixModel::MatrixModel;

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  std::vector<Order> orders() const override { return {Order::natural, Order::degree}; }
  bool variant_runs_on(const std::string& variant, const DeviceInfo& device) const override;
  Prediction predict(const Plan& plan, const Hardware& hardware) const override;

 private:
  double levels() const;
};

}  // namespace skerry::autotune
