REST_FRAMEWORK = {
    "DEFAULT_SCHEMA_CLASS": "openrank.api.schema.EndpointSchema",
    "NON_FIELD_ERRORS_KEY": "body",
    "URL_FORMAT_OVERRIDE": None,
    "UPLOADED_FILES_USE_URL": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "OpenRank",
    "VERSION": "1",
    "DESCRIPTION": (
        "Run a conference's ranking survey from a script, under the same rules as its pages. "
        "Staff make a token at [/account/tokens/](/account/tokens/), and authors at "
        "[/survey/tokens/](/survey/tokens/). Send it as `Authorization: Bearer TOKEN`."
    ),
    "APPEND_COMPONENTS": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # Choices stay in their fields, and so need no names.
    "SORT_OPERATIONS": False,
}
