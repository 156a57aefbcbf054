# From the top of a checkout: docker build --file deploy/Dockerfile --tag openrank .
FROM python:3.11-slim

RUN useradd --system --create-home openrank && install --directory --owner openrank --mode 700 /data
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt /source

USER openrank
ENV OPENRANK_DATA=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["openrank"]
CMD ["serve", "--bind", "0.0.0.0:8000"]
