from django import template

from surveys.rounds.participants import deadline_text

register = template.Library()
register.filter(deadline_text)
