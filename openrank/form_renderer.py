from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    """Gives every `{{ form }}` the same labels, hints and errors."""

    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
