#include "packer/cache/pod_class.h"

#include <algorithm>

namespace stowage::packing {
namespace {

// A tag is a hash of something to find a class by. These seeds keep the sorts of tag apart.
enum TagSeed : std::size_t { HasLabel = 1, SelectsLabel, SelectsAnyLabel, HasRevision, InGroup };

std::size_t label_tag(TagSeed seed, std::string_view key, std::string_view value) {
  return hash_with(hash_with(seed, key), value);
}

bool lists_values(const Requirement& requirement) {
  return requirement.op == Requirement::Operator::In;
}

std::vector<std::size_t> tags_of(const PodClass& pod_class) {
  std::vector<std::size_t> tags;
  if (!pod_class.revision.empty()) {
    tags.push_back(hash_with(HasRevision, pod_class.revision));
  }
  if (!pod_class.group_id.empty()) {
    tags.push_back(hash_with(InGroup, pod_class.group_id));
  }
  for (const auto& [key, value] : pod_class.sample->meta.labels) {
    tags.push_back(label_tag(HasLabel, key, value));
  }
  for (const Term& term : pod_class.terms) {
    if (!term.selector) {
      continue;
    }
    const auto& requirements = term.selector->requirements;
    const auto anchor = std::find_if(requirements.begin(), requirements.end(), lists_values);
    if (anchor == requirements.end()) {
      tags.push_back(SelectsAnyLabel);
      continue;
    }
    for (const std::string& value : anchor->values) {
      tags.push_back(label_tag(SelectsLabel, anchor->key, value));
    }
  }
  return tags;
}

std::string_view controller_of(const Pod& pod) {
  return pod.meta.controller ? std::string_view(pod.meta.controller->uid) : std::string_view();
}

std::size_t pod_class_hash(const Pod& pod) {
  std::size_t hash = hash_with(hash_with(0, pod.meta.ns), controller_of(pod));
  for (const auto& [key, value] : pod.meta.labels) {
    hash = hash_with(hash, value);
  }
  return hash;
}

Term resolve_term(const PodTerm& term, const ObjectMeta& pod, Term::Type type,
                  std::int64_t weight) {
  using Operator = Requirement::Operator;
  const bool own_namespace = term.namespaces.empty() && !term.namespace_selector;
  return {type,
          weight,
          term.topology_key,
          narrow_selector(
              narrow_selector(term.selector, pod.labels, term.match_label_keys, Operator::In),
              pod.labels, term.mismatch_label_keys, Operator::NotIn),
          own_namespace ? std::vector{pod.ns} : term.namespaces,
          term.namespace_selector};
}

std::vector<Term> terms_of(const Pod& pod) {
  std::vector<Term> terms;
  const auto add = [&](const PodTerms& given, Term::Type type, std::int64_t sign) {
    for (const PodTerm& term : given.required) {
      terms.push_back(resolve_term(term, pod.meta, type, 1));
    }
    for (const auto& [weight, term] : given.preferred) {
      terms.push_back(resolve_term(term, pod.meta, Term::Type::Preferred, sign * weight));
    }
  };
  add(pod.constraints->affinity, Term::Type::RequiredAffinity, 1);
  add(pod.constraints->anti_affinity, Term::Type::RequiredAntiAffinity, -1);
  return terms;
}

}  // namespace

std::optional<Selector> narrow_selector(std::optional<Selector> selector, const Labels& own,
                                        const std::vector<std::string>& keys,
                                        Requirement::Operator op) {
  if (!selector) {
    return selector;
  }
  auto& requirements = selector->requirements;
  for (const std::string& key : keys) {
    // The API server merges these in when it stores a pod; a template still lacks them.
    const bool merged = std::any_of(requirements.begin(), requirements.end(), [&](const auto& has) {
      return has.key == key && has.op == op;
    });
    if (const auto value = own.get(key); value && !merged) {
      requirements.push_back({key, op, {std::string(*value)}});
    }
  }
  return selector;
}

bool Term::selects(const ObjectMeta& pod, const Namespaces& known) const {
  if (!selector || !selector->matches(pod.labels)) {
    return false;
  }
  if (std::find(namespaces.begin(), namespaces.end(), pod.ns) != namespaces.end()) {
    return true;
  }
  const auto found = known.find(pod.ns);
  return namespace_selector &&
         namespace_selector->matches(found == known.end() ? Labels() : found->second);
}

bool PodClass::describes(const Pod& pod) const {
  return sample->meta.ns == pod.meta.ns && controller_of(*sample) == controller_of(pod) &&
         sample->terminating() == pod.terminating() && sample->meta.labels == pod.meta.labels &&
         sample->constraints->affinity == pod.constraints->affinity &&
         sample->constraints->anti_affinity == pod.constraints->anti_affinity &&
         sample->meta.annotations.get(volcano_group_annotation) ==
             pod.meta.annotations.get(volcano_group_annotation);
}

bool PodClass::selects(Term::Type type, const PodClass& other, const Namespaces& known) const {
  return std::any_of(terms.begin(), terms.end(), [&](const Term& term) {
    return term.type == type && term.selects(other.sample->meta, known);
  });
}

std::shared_ptr<PodClass> PodClasses::of(const Shared<Pod>& pod) {
  const std::size_t hash = pod_class_hash(*pod);
  for (auto [slot, end] = interned_.equal_range(hash); slot != end; ++slot) {
    if (slot->second.first->describes(*pod)) {
      return slot->second.second.lock();
    }
  }
  std::shared_ptr<PodClass> pod_class(
      new PodClass{pod, pod->meta.controller ? revision_id(*pod) : "", workload_class_of(*pod),
                   terms_of(*pod), pod_group_id_of(*pod)},
      [this](const PodClass* unused) { forget_class(*std::unique_ptr<const PodClass>(unused)); });
  interned_.emplace(hash, std::pair(pod_class.get(), pod_class));
  for (const std::size_t tag : tags_of(*pod_class)) {
    tagged_[tag].insert(pod_class.get());
  }
  return pod_class;
}

void PodClasses::forget_class(const PodClass& pod_class) {
  for (const std::size_t tag : tags_of(pod_class)) {
    auto& tagged = tagged_[tag];
    tagged.erase(&pod_class);
    if (tagged.empty()) {
      tagged_.erase(tag);
    }
  }
  const auto [first, end] = interned_.equal_range(pod_class_hash(*pod_class.sample));
  interned_.erase(
      std::find_if(first, end, [&](const auto& slot) { return slot.second.first == &pod_class; }));
}

void PodClasses::find_tagged(std::size_t tag, List& found) const {
  if (const auto tagged = tagged_.find(tag); tagged != tagged_.end()) {
    found.insert(found.end(), tagged->second.begin(), tagged->second.end());
  }
}

void PodClasses::find_selected_by(const Selector& selector, List& found) const {
  const Requirement* narrowest = nullptr;
  std::size_t fewest = 0;
  for (const Requirement& requirement : selector.requirements) {
    std::size_t count = 0;
    for (const std::string& value : requirement.values) {
      const auto tagged = tagged_.find(label_tag(HasLabel, requirement.key, value));
      count += tagged == tagged_.end() ? 0 : tagged->second.size();
    }
    if (lists_values(requirement) && (narrowest == nullptr || count < fewest)) {
      narrowest = &requirement;
      fewest = count;
    }
  }
  if (narrowest == nullptr) {
    for (const auto& [hash, slot] : interned_) {
      found.push_back(slot.first);
    }
    return;
  }
  for (const std::string& value : narrowest->values) {
    find_tagged(label_tag(HasLabel, narrowest->key, value), found);
  }
}

void PodClasses::find_selecting(const Labels& labels, List& found) const {
  find_tagged(SelectsAnyLabel, found);
  for (const auto& [key, value] : labels) {
    find_tagged(label_tag(SelectsLabel, key, value), found);
  }
}

void PodClasses::find_revision(const std::string& revision, List& found) const {
  find_tagged(hash_with(HasRevision, revision), found);
}

PodClasses::List PodClasses::of_group(std::string_view group_id) const {
  List found;
  find_tagged(hash_with(InGroup, group_id), found);
  std::erase_if(found, [&](const PodClass* members) { return members->group_id != group_id; });
  return found;
}

}  // namespace stowage::packing
