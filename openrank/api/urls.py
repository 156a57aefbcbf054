"""Every endpoint, with what each of its methods needs. No other method is answered."""

from django.urls import path

from openrank.api import pages
from openrank.api.needs import Caller
from openrank.api.routing import route
from surveys.conferences.policy import Action

TOKEN, AUTHOR = Caller.ANYONE_WITH_A_TOKEN, Caller.AUTHOR
VISIT, ORGANIZE, ROLES = Action.VISIT, Action.ORGANIZE, Action.MANAGE_ROLES
BANDS, SCORES, DIRECT = Action.SEE_BANDS, Action.SEE_SCORES, Action.DIRECT_REVIEW
AWARDS, ANALYSE, RELEASE = Action.CHECK_AWARDS, Action.ANALYSE, Action.RELEASE_ROWS

ONE = "conferences/<slug:slug>/"
IMPORT = ONE + "imports/<int:import_id>/"
ROUND = ONE + "rounds/<int:number>/"
PAPER = ONE + "oversight/<slug:handle>/"
SURVEY = "surveys/<slug:slug>/<int:number>/"

ENDPOINTS = [
    route("token/", "token.OwnToken", GET=TOKEN, DELETE=TOKEN),
    route("conferences/", "conferences.List", GET=Caller.STAFF, POST=Caller.FOUNDER),
    route(ONE, "conferences.One", GET=VISIT, PATCH=ORGANIZE),
    route(ONE + "decisions/confirm/", "conferences.Decisions", POST=Action.CONFIRM_DECISIONS),
    route(ONE + "identities/", "conferences.Identities", GET=VISIT, POST=VISIT),
    route(ONE + "roles/", "conferences.Roles", GET=ROLES, POST=ROLES),
    route(ONE + "roles/<int:grant_id>/", "conferences.OneRole", DELETE=ROLES),
    route(ONE + "imports/", "imports.List", GET=ORGANIZE, POST=ORGANIZE),
    route(IMPORT, "imports.One", GET=ORGANIZE),
    route(IMPORT + "answers/", "imports.Answers", POST=ORGANIZE, DELETE=ORGANIZE),
    route(IMPORT + "problems/", "imports.Problems", GET=ORGANIZE),
    route(IMPORT + "reread/", "imports.Reread", POST=ORGANIZE),
    route(IMPORT + "confirm/", "imports.Confirm", POST=ORGANIZE),
    route(IMPORT + "discard/", "imports.Discard", POST=ORGANIZE),
    route(IMPORT + "undo/", "imports.Undo", POST=ORGANIZE),
    route(ONE + "jobs/", "jobs.List", GET=ORGANIZE),
    route(ONE + "jobs/<int:job_id>/", "jobs.One", GET=ORGANIZE),
    route(ONE + "rounds/", "rounds.List", GET=ORGANIZE),
    route(ROUND, "rounds.One", GET=ORGANIZE),
    route(ROUND + "open/", "rounds.Open", POST=ORGANIZE),
    route(ROUND + "deadline/", "rounds.Deadline", PUT=ORGANIZE),
    route(ROUND + "close/", "rounds.Close", POST=ORGANIZE),
    route(ROUND + "reopen/", "rounds.Reopen", POST=ORGANIZE),
    route(ROUND + "invitations/", "rounds.Invitations", POST=ORGANIZE),
    route("surveys/", "surveys.List", GET=AUTHOR),
    route(SURVEY, "surveys.One", GET=AUTHOR),
    route(SURVEY + "response/", "surveys.OwnResponse", GET=AUTHOR, PUT=AUTHOR, DELETE=AUTHOR),
    route(SURVEY + "leave-research/", "surveys.Leave", POST=AUTHOR),
    route(ONE + "oversight/", "oversight.Worklist", GET=SCORES),
    route(PAPER, "oversight.One", GET=SCORES),
    route(PAPER + "handling/", "oversight.Handling", PUT=SCORES, DELETE=SCORES),
    route(PAPER + "ask/", "oversight.Ask", POST=SCORES),
    route(ONE + "acceptance-line/", "oversight.AcceptanceLine", GET=DIRECT, PUT=DIRECT),
    route(ONE + "bands/", "emergency.Bands", GET=BANDS),
    route(ONE + "bands/looked-again/", "emergency.LookedAgain", POST=BANDS),
    route(ONE + "initial-reviewers/", "emergency.InitialFile", GET=DIRECT),
    route(ONE + "plan/", "emergency.Plan", GET=DIRECT, POST=DIRECT),
    route(ONE + "plan/publish/", "emergency.Publish", POST=DIRECT),
    route(ONE + "plan/download/", "emergency.PlanFile", GET=DIRECT),
    route(ONE + "plan/hotcrp-tags/", "emergency.TagsFile", GET=DIRECT),
    route(ONE + "awards/", "awards.Shortlist", GET=AWARDS, POST=AWARDS),
    route(ONE + "awards/remove/", "awards.Remove", POST=AWARDS),
    route(ONE + "exports/", "exports.List", GET=ANALYSE, POST=ANALYSE),
    route(ONE + "exports/<int:export_id>/", "exports.One", GET=ANALYSE),
    route(ONE + "exports/<int:export_id>/download/", "exports.Download", GET=ANALYSE),
    route(ONE + "releases/", "exports.Releases", GET=RELEASE),
    route(ONE + "releases/<int:export_id>/", "exports.Release", POST=RELEASE),
]

urlpatterns = [
    *ENDPOINTS,
    path("api/v1/schema/", pages.schema, name="api_schema"),
    path("api/v1/docs/", pages.docs, name="api_docs"),
    path("account/tokens/", pages.staff_tokens, name="staff_tokens"),
    path("survey/tokens/", pages.author_tokens, name="author_tokens"),
]
