from django import forms

from annotation.files.limits import MAX_BYTES


class ImportForm(forms.Form):
    file = forms.FileField(
        label="The project's file",
        widget=forms.FileInput({"accept": ".zip"}),
        help_text=f"Its name ends in .goldsmith.zip. Up to {MAX_BYTES // 10**6} MB.",
    )
    as_exporter = forms.TypedChoiceField(
        label="Who packed it?",
        choices=[
            ("me", "I did. My labels, decisions and runs stay mine."),
            ("other", "Someone else. I join as a new lead."),
        ],
        coerce=lambda who: who == "me",
        widget=forms.RadioSelect,
    )
    slug = forms.SlugField(
        label="Address",
        max_length=60,
        required=False,
        help_text="What links and programs call the project. Left empty, it keeps its own if that is free.",
    )
