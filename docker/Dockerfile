# The CPU image, and with --build-arg TORCH=cu132 the CUDA image. See README.md beside this file.
# Any Debian with Python 3.14 and its venv module will do as the base: PyTorch's wheels bring their own CUDA.
ARG BASE=python:3.14-slim
FROM ${BASE}

ARG TORCH=cpu
ARG TORCH_INDEX=https://download.pytorch.org/whl/${TORCH}
ENV PATH=/opt/venv/bin:${PATH} PIP_NO_CACHE_DIR=1

COPY docker/requirements.txt /tmp/requirements.txt
RUN python3 -m venv /opt/venv \
    && pip install --only-binary :all: --no-deps -r /tmp/requirements.txt \
    && pip install --only-binary :all: --index-url ${TORCH_INDEX} torch==2.16.0 torchvision==0.29.2

COPY . /tmp/source
RUN pip install --no-deps --no-build-isolation /tmp/source \
    && rm -r /tmp/source \
    && useradd --uid 1000 leaf \
    && install -d -m 1777 /results /home/leaf

# Any --user can write to this home. PyTorch wants a name for that user, and takes it from USER.
ENV HOME=/home/leaf USER=leaf
USER leaf
WORKDIR /results
ENTRYPOINT ["mmleafdet"]
CMD ["--help"]
