"""A host's function as the analysis of two groups."""

from dataclasses import replace

import numpy as np

from sclang import hosting
from sclang.estimators.groups.result import GroupError, GroupFit
from sclang.estimators.groups.sandwich import numbered
from sclang.routines.findings import Answer
from sclang.routines.groups import running
from sclang.routines.groups.analyses import Analysis, role_values
from sclang.routines.groups.arms import DESCRIBES
from sclang.routines.groups.frames import Frame
from sclang.routines.groups.populations import Resamples
from sclang.routines.hosting.host_calls import Caller, read_only
from sclang.tables.groups import GroupData
from sclang.vocabulary.hosted import HostedCall

ONE_GROUP = "Only one of the two groups has outcomes. Check `groups` and any `where`."
CLUSTERED = (
    "Rows share a `{}`, and the declaration of `{}` does not say that it `uses cluster`, so its "
    "errors would be too small. Use an estimand that allows for clusters."
)
_ROLES = {"pretest": ("pretest",), "covariates": ("covariates", "categories")}


def answer(data: GroupData | Resamples, call: HostedCall) -> Answer:
    return _signed(running.answer(data, _analysis(data, call)), call)


def truth(resamples: Resamples, call: HostedCall) -> Answer:
    return _signed(running.truth(resamples, _analysis(resamples, call)), call)


def _signed(found: Answer, call: HostedCall) -> Answer:
    sign = Caller(call).improvement
    return [replace(own, improvement=np.full(1, sign, float)) if sign else own for own in found]


def _analysis(given: GroupData | Resamples, call: HostedCall) -> Analysis:
    data = given.data if isinstance(given, Resamples) else given
    caller, word = Caller(call), call.hosted.word
    uses = word.words("uses")
    assert data.study.design is not None
    describes = data.study.design.name == "observational" and not word.every("assumes")

    def view(frame: Frame) -> hosting.Groups:
        treated = frame.values("group") == 1
        if treated.all() or not treated.any():
            raise GroupError(ONE_GROUP)
        if (cluster := frame.cluster) and "cluster" not in uses:
            raise GroupError(CLUSTERED.format(cluster, call.name))
        columns = [frame.columns[name] for name in frame.names(*_ROLES["covariates"])]
        shared = "cluster" if frame.has("cluster") else "unit"
        return hosting.Groups(
            outcome=read_only(frame.values("outcome")),
            treated=read_only(treated),
            improvement=int(data.improvement[0]),
            pretest=read_only(frame.values("pretest")) if frame.has("pretest") else None,
            covariates=read_only(np.column_stack(columns)) if columns else None,
            cluster=read_only(numbered(frame.codes(shared))) if cluster else None,
        )

    def fit(frame: Frame) -> GroupFit:
        if (reply := caller.reply(view(frame), data.unit)).refusal:
            raise GroupError(reply.refusal)
        effect, (left,) = caller.gathered([reply])
        return GroupFit(effect, {}, caller.method, notes=left + (DESCRIBES,) * describes)

    def true_value(frame: Frame) -> float:
        return caller.true_value(view(frame), data.unit)

    roles = ("outcome", "group", *(*_ROLES.get(used, ()) for used in uses))
    stated = call.hosted.estimand.true_value is not None
    return Analysis(fit, roles, role_values("group"), true_value if stated else None)
