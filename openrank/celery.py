from celery import Celery

app = Celery("openrank")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
