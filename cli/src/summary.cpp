#include "cli/src/summary.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "cli/src/table.hpp"

namespace clearway::cli {
namespace {
struct Tally {
  std::size_t count = 0;
  std::vector<PlanStats> solved;
  std::map<std::string, std::size_t> failures;  // By status.

  void add(const Outcome& outcome) {
    ++count;
    if (outcome.solved()) {
      solved.push_back(outcome.stats);
    } else {
      ++failures[outcome.status];
    }
  }
};

/// Interpolates between the two nearest ranks.
double quantile(const std::vector<double>& sorted, double fraction) {
  const double rank = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return sorted[below] + (rank - static_cast<double>(below)) * (sorted[above] - sorted[below]);
}
double median(const std::vector<double>& sorted) { return quantile(sorted, 0.5); }
double p95(const std::vector<double>& sorted) { return quantile(sorted, 0.95); }
double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

struct Column {
  const char* figure;
  const char* statistic;
  double PlanStats::*field;
  double (*reduce)(const std::vector<double>&);
  int decimals;
};

std::vector<Column> columns_for(bool path_only) {
  std::vector<Column> columns{
      {"path_us", "median", &PlanStats::path_us, median, 1}, {"path_us", "mean", &PlanStats::path_us, mean, 1},
      {"path_us", "p95", &PlanStats::path_us, p95, 1},       {"total_us", "median", &PlanStats::total_us, median, 1},
      {"total_us", "mean", &PlanStats::total_us, mean, 1},   {"total_us", "p95", &PlanStats::total_us, p95, 1},
      {"length", "mean", &PlanStats::path_length, mean, 3},  {"duration", "mean", &PlanStats::duration, mean, 3}};
  std::erase_if(columns, [path_only](const Column& column) {
    return path_only && (column.field == &PlanStats::total_us || column.field == &PlanStats::duration);
  });
  return columns;
}

std::string cell(const Column& column, const std::vector<PlanStats>& solved) {
  if (solved.empty()) return "-";
  std::vector<double> values;
  values.reserve(solved.size());
  for (const PlanStats& stats : solved) values.push_back(stats.*column.field);
  std::ranges::sort(values);
  return fixed(column.reduce(values), column.decimals);
}
}  // namespace

std::string summarize(const std::vector<Outcome>& outcomes, bool path_only) {
  std::map<std::string, Tally> scenarios;
  Tally all;
  for (const Outcome& outcome : outcomes) {
    const std::size_t slash = outcome.name.rfind('/');
    scenarios[slash == std::string::npos ? "" : outcome.name.substr(0, slash)].add(outcome);
    all.add(outcome);
  }

  const std::vector<Column> columns = columns_for(path_only);
  std::vector<Row> rows{{"", ""}, {"scenario", "solved"}};
  for (const Column& column : columns) {
    rows[0].emplace_back(column.figure);
    rows[1].emplace_back(column.statistic);
  }
  for (const auto& [status, count] : all.failures) rows[1].push_back(status);
  const auto add_row = [&](const std::string& label, const Tally& tally) {
    Row& row = rows.emplace_back(Row{label, std::to_string(tally.solved.size()) + "/" + std::to_string(tally.count)});
    for (const Column& column : columns) row.push_back(cell(column, tally.solved));
    for (const auto& [status, count] : all.failures) {
      row.push_back(std::to_string(tally.failures.contains(status) ? tally.failures.at(status) : 0));
    }
  };
  if (scenarios.size() > 1 || !scenarios.contains("")) {
    for (const auto& [name, tally] : scenarios) add_row(name.empty() ? "(other)" : name, tally);
  }
  add_row("all", all);
  return format_table(rows);
}
}  // namespace clearway::cli
