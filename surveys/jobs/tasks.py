"""The Celery tasks. Their messages hold a job's number and nothing else."""

from celery import shared_task

from surveys.jobs.health import record_heartbeat
from surveys.jobs.queue import RUN_JOB
from surveys.jobs.scheduler import PING
from surveys.jobs.work import run_job

shared_task(name=RUN_JOB)(run_job)
shared_task(name=PING)(record_heartbeat)
