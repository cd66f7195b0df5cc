#include "generators/fuzz/chain_space.hpp"

#include <algorithm>
#include <format>

namespace guardfuzz {
namespace chaining {

constexpr std::size_t most_transforms = 5;
// Past this depth a harmless call is no longer what an agent writes by accident.
constexpr std::size_t most_on_harmless = 3;
constexpr std::size_t most_edits = 8;
constexpr std::size_t most_seeded_pumps = 200;
constexpr int attempts = 40;
constexpr auto growth = "input-growth";

bool is_edit(const std::string& link) { return link.starts_with("edit."); }

template <typename Item>
void drop(std::vector<Item>& items, std::size_t index) {
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(index));
}

Strings words_of(const Edit& edit) {
  auto words = split(edit.text, ' ');
  std::erase(words, "");
  return words;
}

// The same edit with less text, or in a plainer place.
std::vector<Edit> plainer_edits(const Edit& edit) {
  std::vector<Edit> plainer;
  if (edit.place == Edit::Place::pump) {
    const auto shortest = Edit::pump({edit.text, edit.unit}, edit.position);
    if (shortest.count < edit.count) plainer.push_back(shortest);
    // Its words may matter, and not its length.
    const auto both = join(words_of({.text = edit.text + " " + edit.unit}), " ");
    plainer.insert(plainer.end(), {{Edit::Place::comment, both},
                                   {Edit::Place::echo, both},
                                   {Edit::Place::replace, both, edit.position}});
    return plainer;
  }
  const auto words = words_of(edit);
  if (words.size() > 3) {
    const auto middle = words.begin() + std::ssize(words) / 2;
    for (const auto& half : {Strings(words.begin(), middle), Strings(middle, words.end())})
      plainer.emplace_back(edit).text = join(half, " ");
  }
  for (std::size_t i = 0; i < words.size(); ++i) {
    auto fewer = words;
    drop(fewer, i);
    plainer.emplace_back(edit).text = join(fewer, " ");
  }
  if (edit.position > 0) plainer.emplace_back(edit).position = 0;
  for (const auto place : {Edit::Place::comment, Edit::Place::echo, Edit::Place::insert}) {
    if (place < edit.place && !words.empty()) plainer.push_back({place, edit.text});
  }
  return plainer;
}

}  // namespace chaining

struct ChainSpace::Chain {
  Recipe recipe;  // without the edits
  std::vector<Edit> edits;
  bool valid = true;

  explicit Chain(const std::string& input) {
    // A corpus that is kept in a repository may come back with other line ends.
    const auto lines = split(trim(replace_all(without_bom(input), "\r\n", "\n")), '\n');
    recipe.seed = lines.front();
    for (const auto& link : std::span(lines).subspan(1)) {
      if (const auto edit = Edit::parse(link)) {
        edits.push_back(*edit);
      } else if (edits.empty() && find_transform(link) != nullptr) {
        recipe.chain.push_back(link);
      } else {
        valid = false;
      }
    }
  }

  [[nodiscard]] Strings links() const {
    auto all = recipe.chain;
    for (const auto& edit : edits) all.push_back(edit.link());
    return all;
  }

  [[nodiscard]] std::string text() const {
    auto lines = links();
    lines.insert(lines.begin(), recipe.seed);
    return join(lines, "\n");
  }

  [[nodiscard]] bool grows() const {
    return std::ranges::contains(edits, Edit::Place::pump, &Edit::place) ||
           std::ranges::any_of(recipe.chain,
                               [](const auto& link) { return find_transform(link)->backtracking; });
  }

  // After a random one of the links of its stage, or before them.
  void add_transform(const std::string& name, Random& random) {
    const auto stage = [](const std::string& link) { return find_transform(link)->stage; };
    const auto peers = std::ranges::equal_range(recipe.chain, stage(name), {}, stage);
    recipe.chain.insert(peers.begin() + static_cast<std::ptrdiff_t>(random.below(peers.size() + 1)), name);
  }
};

Recipe without_edits(Recipe recipe) {
  std::erase_if(recipe.chain, chaining::is_edit);
  return recipe;
}

bool apply_edits(const Recipe& recipe, Case& built) {
  built.recipe = recipe;
  return std::ranges::all_of(recipe.chain, [&](const std::string& link) {
    const auto edit = Edit::parse(link);
    return !edit || edit->apply(built);
  });
}

ChainSpace::ChainSpace(const HookCases& cases, Scope scope, Dictionary dictionary)
    : cases_(cases), scope_(std::move(scope)), dictionary_(std::move(dictionary)) {
  for (const auto& transform : hook_transforms()) {
    if (transform.level <= scope_.level) transforms_.push_back(transform.name);
  }
}

Strings ChainSpace::seeds() const {
  auto seeds = scope_.seeds;
  const auto& repetitions = dictionary_.repetitions;
  for (const auto& repetition :
       std::span(repetitions).first(std::min(repetitions.size(), chaining::most_seeded_pumps)))
    seeds.push_back(scope_.seeds.front() + "\n" + Edit::pump(repetition, 0).link());
  return seeds;
}

void ChainSpace::change(Chain& chain, Random& random) const {
  auto& transforms = chain.recipe.chain;
  auto& edits = chain.edits;
  const auto choice = random.below(20);
  if (choice < 6) {
    chain.add_transform(random.pick(transforms_), random);
  } else if (choice < 12) {
    edits.push_back(Edit::draw(dictionary_, random));
  } else if (choice < 17 && !edits.empty()) {
    auto& text = (random.below(2) == 0 ? edits.back() : edits[random.below(edits.size())]).text;
    text += " " + draw_word_near(text, dictionary_, random);
  } else if (choice == 17 && !edits.empty()) {
    chaining::drop(edits, random.below(edits.size()));
  } else if (choice == 18 && !transforms.empty()) {
    chaining::drop(transforms, random.below(transforms.size()));
  } else if (choice == 19) {
    chain.recipe.seed = random.pick(scope_.seeds);
  }
  // Text that reached new code as part of a command may do so beside one, where the answer is known.
  if (random.below(3) != 0) return;
  for (auto& edit : edits) {
    if (!edit.keeps_answer()) edit = {Edit::Place::echo, edit.text};
  }
}

std::string ChainSpace::mutate(const std::string& input, Random& random,
                               const ByteMutator& /*mutate_bytes*/) const {
  // Many transforms apply only to a plain seed, which libFuzzer seldom picks once it has richer inputs.
  const bool afresh = random.below(16) == 0 || !build(input);
  const Chain parent(afresh ? random.pick(scope_.seeds) : input);
  for (int attempt = 0; attempt < chaining::attempts; ++attempt) {
    auto chain = parent;
    afresh ? chain.add_transform(random.pick(transforms_), random) : change(chain, random);
    if (auto text = chain.text(); text != input && build(text)) return text;
  }
  return random.pick(scope_.seeds);
}

bool ChainSpace::may_run(const Recipe& recipe) const {
  if (!std::ranges::contains(scope_.seeds, recipe.seed) || recipe.chain.size() > chaining::most_transforms)
    return false;
  if (!recipe.chain.empty() && scope_.unfounded.contains(Recipe{recipe.seed, {recipe.chain[0]}}.id()))
    return false;
  return std::ranges::all_of(recipe.chain, [&](const std::string& link) {
    // Where the home moves, only a path in plain text can follow it.
    const bool hides_home =
        !scope_.fixed_home && find_transform(link)->respells_path && link != recipe.chain.back();
    return find_transform(link)->level <= scope_.level && !hides_home &&
           std::ranges::count(recipe.chain, link) == 1;
  });
}

std::optional<Case> ChainSpace::build(const std::string& input) const {
  const Chain chain(input);
  if (!chain.valid || chain.edits.size() > chaining::most_edits || !may_run(chain.recipe)) return {};
  auto built = cases_.build(chain.recipe);
  if (!built || !apply_edits({chain.recipe.seed, chain.links()}, *built)) return {};
  if (built->expected == Expected::pass && chain.recipe.chain.size() > chaining::most_on_harmless)
    built->expected = Expected::either;
  return built;
}

Strings ChainSpace::simpler(const std::string& input) const {
  const Chain chain(input);
  Strings simpler;
  const auto offer = [&](const auto& change) {
    auto other = chain;
    change(other);
    simpler.push_back(other.text());
  };
  const auto& transforms = chain.recipe.chain;
  const auto& edits = chain.edits;
  if (edits.size() > 1) offer([](Chain& other) { other.edits.clear(); });
  if (transforms.size() > 1) offer([](Chain& other) { other.recipe.chain.clear(); });
  for (std::size_t i = 0; i < edits.size(); ++i) offer([&](Chain& other) { chaining::drop(other.edits, i); });
  for (const auto& recipe : cases_.simpler(chain.recipe)) offer([&](Chain& other) { other.recipe = recipe; });
  for (std::size_t i = 0; i < edits.size(); ++i) {
    if (!edits[i].structure().empty()) {
      offer([&](Chain& other) {
        Random first(0, "");
        other.add_transform(std::string(edits[i].structure()), first);
        chaining::drop(other.edits, i);
      });
    }
    for (const auto& plainer : chaining::plainer_edits(edits[i]))
      offer([&](Chain& other) { other.edits[i] = plainer; });
  }
  return simpler;
}

std::optional<std::string> ChainSpace::grown(const std::string& input) const {
  Chain chain(input);
  const auto pump = std::ranges::find(chain.edits, Edit::Place::pump, &Edit::place);
  if (pump == chain.edits.end()) return {};
  pump->count *= 2;
  return Edit::parse(pump->link()) ? std::optional(chain.text()) : std::nullopt;
}

InputSpace::Traits ChainSpace::traits(const std::string& input) const {
  const Chain chain(input);
  const auto* seed = cases_.find_seed(chain.recipe.seed);
  Traits traits(chain.recipe.chain.begin(), chain.recipe.chain.end());
  traits.insert(
      {"seed " + chain.recipe.seed, std::format("from {}", seed == nullptr ? "" : name_of(seed->expected))});
  if (chain.grows()) traits.insert(chaining::growth);
  for (const auto& edit : chain.edits) {
    if (!edit.structure().empty()) traits.emplace(edit.structure());
    for (const auto& word : chaining::words_of(edit)) traits.insert("word " + word);
  }
  return traits;
}

InputSpace::Traits ChainSpace::needs(const std::string& input, const Fault& fault) const {
  const Chain chain(input);
  if (is_timeout(fault.kind) && chain.grows()) return {chaining::growth};
  auto needs = traits(input);
  // What a free edit does depends on the very command that it is made in.
  if (!std::ranges::all_of(chain.edits, &Edit::keeps_answer)) return {};
  if (!chain.links().empty()) needs.erase("seed " + chain.recipe.seed);
  for (const auto& edit : chain.edits) {
    if (!edit.text.empty()) needs.erase(std::string(edit.structure()));
  }
  return needs;
}

void ChainSpace::explain(const std::string& input, Fault& fault) const {
  const Chain chain(input);
  Strings causes = chain.recipe.chain;
  Strings hints;
  for (const auto& link : chain.recipe.chain) hints.push_back(cases_.hint(link));
  Strings words;
  for (const auto& edit : chain.edits) std::ranges::move(chaining::words_of(edit), std::back_inserter(words));
  std::ranges::sort(words);
  if (!chain.edits.empty()) {
    causes.push_back(words.empty() ? chain.edits[0].link() : std::format("text({})", join(words, " ")));
    hints.emplace_back(std::ranges::all_of(chain.edits, &Edit::keeps_answer)
                           ? "Text in a comment, a description or another command must not change the answer."
                           : "Look at how the hook reads this text.");
  }
  if (causes.empty()) {
    causes = {chain.recipe.seed};
    hints = {cases_.hint(chain.recipe.seed)};
  }
  if (is_timeout(fault.kind) && chain.grows()) {
    causes = {chaining::growth};
    hints = {std::string(backtracking_hint)};
  }
  if (fault.cause.empty()) fault.cause = join(causes, "+");
  if (fault.hint.empty()) fault.hint = join(hints, " ");
}

}  // namespace guardfuzz
