from django.urls import include, path

from surveys.rounds.views import author, organizer, survey

_authors = [
    path("", survey.survey, name="survey"),
    path("draft/", survey.draft, name="save_draft"),
    path("draft/discard/", author.discard, name="discard_draft"),
    path("response/", author.response, name="own_response"),
    path("response/download/", author.download, name="download_response"),
    path("response/delete/", author.delete, name="delete_response"),
    path("response/leave/", author.leave, name="leave_research"),
    path("response/move/", author.move, name="move_response"),
    path("report/", author.report, name="report_paper"),
]
_organizers = [
    path("", organizer.rounds, name="rounds"),
    path("<int:number>/deadline/", organizer.deadline, name="round_deadline"),
    path("<int:number>/close/", organizer.close, name="close_round"),
    path("<int:number>/preview/", organizer.preview, name="preview_survey"),
    path("<int:number>/questions/", organizer.questions, name="questions"),
    path("<int:number>/questions/new/", organizer.question, name="add_question"),
    path("<int:number>/questions/<slug:question_key>/", organizer.question, name="edit_question"),
    path("reports/", organizer.PaperReports.as_view(), name="paper_reports"),
    path("reports/<int:report_id>/settle/", organizer.settle, name="settle_report"),
]

urlpatterns = [
    path("survey/", author.home, name="author_home"),
    path("survey/<slug:slug>/<int:number>/", include(_authors)),
    path("admin/<slug:slug>/rounds/", include(_organizers)),
]
