"""The one way through: a study in, a Result out."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import combinations
from math import isnan, nan

from sidesxl.errors import Problems
from sidesxl.evaluation.comparing.bad_years import Defence, loss_amounts
from sidesxl.evaluation.comparing.best_pair import best_pair
from sidesxl.evaluation.comparing.differences import comparison_of, paired_margins
from sidesxl.evaluation.comparing.limits import broken_limits, unchecked_limits
from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.comparing.shared_events import Joint, joint_outcomes
from sidesxl.evaluation.comparing.standing import (
    in_use_today,
    no_detector,
    standing_of,
    today_of,
)
from sidesxl.evaluation.comparing.verdict import decision_of, verdict_of
from sidesxl.evaluation.comparing.what_if import what_if
from sidesxl.evaluation.details import accuracy, logs
from sidesxl.evaluation.details.claims import claims_of
from sidesxl.evaluation.details.effects import effects_around
from sidesxl.evaluation.details.kinds import (
    categories_of,
    row_outcomes,
    technique_results,
    weak_spots,
)
from sidesxl.evaluation.details.traces import digest_of, trace_of
from sidesxl.evaluation.measuring.operating_point import point_of
from sidesxl.evaluation.measuring.outcomes import with_incidents_merged
from sidesxl.evaluation.measuring.profile import Profile, beside, profile_of
from sidesxl.evaluation.measuring.settings import choose, weighed_by_threats
from sidesxl.evaluation.notes import detector_notes, study_notes
from sidesxl.model.cost_results import BrokenLimit, Standing
from sidesxl.model.evidence import Evidence
from sidesxl.model.period import zone_of_study
from sidesxl.model.point_results import Point, TradeOff
from sidesxl.model.result import Category, DetectorResult, Result, Shown, Tested
from sidesxl.model.study import Detector, Study
from sidesxl.progress import Progress, silently
from sidesxl.stats.optima import Floats
from sidesxl.stats.roc import THREADS


@dataclass(frozen=True)
class _Candidate:
    """An option with what the policy needs to know of it."""

    option: Option
    point: Point
    categories: tuple[Category, ...]
    broken: tuple[BrokenLimit, ...]

    @classmethod
    def of(cls, profile: Profile, study: Study, kept: Option | None = None) -> "_Candidate":
        choices = choose(profile, study.environment, study.policy)
        option = Option(profile, weighed_by_threats(choices, profile, study), study, kept)
        point = point_of(option.choice, study.environment, profile.sign, option.contract.price)
        categories = categories_of(option)
        broken = tuple(broken_limits(option, point, categories, study.policy))
        return cls(option, point, categories, broken)


def evaluate_evidence(study: Study, evidence: Evidence, progress: Progress = silently) -> Result:
    """Judge the detectors on evidence that has been read."""
    environment = study.environment
    if environment.attacks_per_year:
        evidence = replace(
            evidence, events=[with_incidents_merged(events) for events in evidence.events]
        )
    alone, candidates = _candidates(study, evidence, progress)
    options = [candidate.option for candidate in candidates]
    unchecked = unchecked_limits(options, study)
    progress("Comparing detectors", 0)
    joint = joint_outcomes(options, evidence.events)
    paired = paired_margins(options, joint)
    decision = decision_of(options, [bool(c.broken) for c in candidates], paired, study)
    progress("Comparing detectors", 0.5)
    amounts = loss_amounts(study)
    in_use = in_use_today(options)

    def result_of(row: int) -> DetectorResult:
        candidate = candidates[row - 1]
        kinds = weak_spots(candidate.option, candidate.categories)
        standing = standing_of(candidate.option, row, decision, in_use, candidate.broken, kinds)
        return _detector_result(alone[row - 1], candidate, standing, joint, amounts, evidence)

    with ThreadPoolExecutor(THREADS) as pool:
        detectors = tuple(pool.map(result_of, range(1, len(options) + 1)))
    ranking = sorted(range(len(options)), key=lambda index: detectors[index].standing.rank)
    running = [options[index] for index in ranking if decision.runs[index + 1]]
    running = [option for option in running if option.has_a_cost]
    changes = what_if(study, running, [options[i] for i in ranking])
    verdict = verdict_of(decision, options)
    worst = decision.worst_difference
    progress("Comparing detectors", 1)
    centre = next((d for d in detectors if d.name == verdict.leader), detectors[ranking[0]])
    return Result(
        study=study,
        verdict=verdict,
        no_detector=no_detector(study, decision, amounts),
        today=today_of(in_use, study),
        detectors=detectors,
        comparisons=tuple(
            comparison_of(a, b, joint, worst[[i, j], [j, i]])
            for (i, a), (j, b) in combinations(enumerate(options, 1), 2)
        ),
        warnings=(*unchecked, *study_notes([c.option for c in alone], detectors, changes, study)),
        what_if=changes,
        best_pair=None if any(o.kept for o in options) else best_pair(options, environment),
        effects=None
        if isnan(centre.recommended.cid)
        else effects_around(centre, environment.stakes),
        inputs=tuple(evidence.sources),
        rows=tuple(evidence.rows),
        paired=paired,
    )


def _candidates(
    study: Study, evidence: Evidence, progress: Progress
) -> tuple[list[_Candidate], list[_Candidate]]:
    """Each detector on its own, and as it is compared: beside the detector that stays, if any."""
    problems, alone = Problems(), []

    def on_its_own(detector: Detector) -> _Candidate:
        return _Candidate.of(profile_of(detector, evidence, study), study)

    with ThreadPoolExecutor(THREADS) as pool:
        for done, pending in enumerate([pool.submit(on_its_own, d) for d in study.detectors], 1):
            with problems.gathering():
                alone.append(pending.result())
            progress("Finding the best settings", done / len(study.detectors))
    problems.raise_any()
    kept = next((each.option for each in alone if each.option.profile.detector.stays), None)
    if not kept:
        return alone, alone
    pairs = [(each, each) if each.option is kept else _beside(each, kept) for each in alone]
    return [own for own, _ in pairs], [together for _, together in pairs]


def _beside(alone: _Candidate, kept: Option) -> tuple[_Candidate, _Candidate]:
    """A new detector at the setting that suits the one that stays, and the two together."""
    profile, study = alone.option.profile, kept.study
    together = _Candidate.of(beside(profile, kept.choice.observed, kept.name), study, kept)
    threshold = together.option.choice.threshold
    in_use = profile.in_use or next(o for o in profile.levels if o.threshold == threshold)
    return _Candidate.of(replace(profile, in_use=in_use), study), together


def _detector_result(
    candidate: _Candidate,
    together: _Candidate,
    standing: Standing,
    joint: Joint,
    amounts: Floats,
    evidence: Evidence,
) -> DetectorResult:
    compared = together.option
    study, defence = compared.study, Defence.of(compared)
    option, environment = candidate.option, study.environment
    profile, seen = option.profile, option.choice.observed
    ablest, cheapest = (
        candidate.point
        if choice is option.choice
        else point_of(choice, environment, profile.sign, option.contract.price)
        for choice in (option.choices.max_capability, option.choices.min_cost)
    )
    counts = accuracy.counts_of(option)
    digest = digest_of(profile, option.choices, environment.stakes)
    result = DetectorResult(
        name=option.name,
        evidence=profile.detector.kind,
        basis="measured" if profile.is_measured else "claimed",
        warnings=(),
        tested=Tested(
            round(profile.attacks),
            None if isnan(profile.clean) else round(profile.clean),
            seen.trials if seen else profile.independent_attacks,
            profile.days,
        )
        if profile.is_measured
        else None,
        counts=counts,
        metrics=accuracy.metrics_of(profile, counts),
        auc=accuracy.auc_of(
            profile, joint.auc_variances.get(option.name, nan), environment.partial_auc_alpha
        ),
        max_capability=ablest,
        min_cost=cheapest,
        recommended=candidate.point,
        trade_off=TradeOff(
            max(ablest.expected_cost - cheapest.expected_cost, 0.0),
            max(ablest.annual_cost - cheapest.annual_cost, 0.0),
            max(ablest.cid - cheapest.cid, 0.0),
        ),
        standing=standing,
        categories=candidate.categories,
        claims=tuple(claims_of(option)),
        fit=accuracy.fitted_curve(profile, environment),
        trace=trace_of(profile, option.choices, environment),
        digest=digest,
        has_one_setting=profile.has_one_setting,
        is_set_by_costs=not profile.has_one_setting and profile.detector.threshold is None,
        tickets=evidence.tickets.get(option.name),
        false_alarms=logs.noise_of(seen) if seen and not isnan(seen.noise.alarms) else None,
        annual_loss=None if profile.has_one_class else defence.annual_loss(amounts),
        threats=() if profile.has_one_class else defence.threats(),
        together=Shown(together.point, accuracy.counts_of(compared), together.categories)
        if compared.kept
        else None,
        row_outcomes=row_outcomes(option) if option.name in evidence.scorecards else (),
        is_by_event=profile.is_by_event,
        scorecard=evidence.scorecards.get(option.name),
        performance=compared.performance,
        unjudged=logs.unjudged_of(
            seen, evidence.trails.get(option.name), evidence.scorecards.get(option.name)
        ),
        stoppable=(compared.stoppable, *compared.by_threat),
        daily=None if profile.is_by_event else compared.choice.by_day,
    )
    if seen and (trail := evidence.trails.get(option.name)):
        attacks = logs.attacks_of(seen, trail)
        timeline = logs.timeline_of(seen, trail, attacks, zone_of_study(study))
        result = replace(
            result,
            attacks=attacks,
            noisy_rules=logs.noisy_rules(option, seen, trail),
            timeline=timeline,
            severity=trail.severity_words.get(result.recommended.threshold),
        )
    return replace(
        result,
        techniques=technique_results(result),
        warnings=detector_notes(
            option, compared, result, evidence.trails.get(option.name), study.policy
        ),
    )
